"""A result as one page that works offline, and as a few lines for a notebook.

Each module here prepares one part of the page, and `templates/` has the words, styles and scripts.
"""

from collections.abc import Iterable
from functools import cache

import jinja2

from islands import __version__
from islands.causal.answer import Effect
from islands.causal.independences import Check, check_graph
from islands.drawing import svg
from islands.drawing.graph import draw
from islands.networks.separation import parts_of
from islands.result.contents import Contents, handling_of, origin_of
from islands.result.methods import describe_methods
from islands.result.repeating import repeat_command
from islands.result.report.columns import describe_columns, left_out
from islands.result.report.effects import describe_effect
from islands.result.report.findings import in_short
from islands.result.report.members import describe_members
from islands.result.report.pictures import drawings, pag_diagram, result_diagram
from islands.result.report.search import describe_search
from islands.result.report.series import describe_series
from islands.result.report.variables import describe_network
from islands.result.sureness import FIRM, TRACK_RECORD, sureness_of
from islands.settings.as_flags import with_flags

_MOST_CHECKED = 2e7  # rows, times the square of the variables


def render_report(result: Contents, effects: Iterable[Effect] = ()) -> str:
    effects = list(effects)
    methods = describe_methods(result, effects)
    diagram, sure = result_diagram(result, result.network), result.confidence
    return _template("report.html").render(
        result=result,
        config=result.config,
        version=__version__,
        palette=svg,
        diagram=diagram,
        sureness=sureness_of(result),
        firm=FIRM,
        track_record=TRACK_RECORD,
        consensus=sure and result.config["bootstrap"] and result_diagram(result, sure.consensus),
        pag=result.pag and pag_diagram(result, result.pag),
        series=describe_series(result, diagram),
        network=describe_network(result, diagram),
        search=describe_search(result),
        ensemble=describe_members(result),
        columns=describe_columns(result),
        left_out=left_out(result),
        handling=handling_of(result),
        effects=list(map(describe_effect, effects)),
        check=_check(result),
        command=repeat_command(result),
        findings=in_short(result),
        methods=methods.text.split("\n\n"),
        references=methods.references,
    )


def _check(result: Contents) -> Check | None:
    """If the rows are at hand, and that takes only a moment."""
    table = origin_of(result).table
    if not table or table.codes.size * len(table.names) > _MOST_CHECKED:
        return None
    if result.pag:
        return check_graph(table, parts_of(result.pag)[1].ordinary)
    return check_graph(table, result.network.distribution.causes)


def render_summary(result: Contents) -> str:
    diagram = result_diagram(result, result.network)
    return _template("summary.html").render(result=result, diagram=diagram)


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader(__name__, "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "drawn": draw,
        "drawings": drawings,
        "with_flags": with_flags,
        "number": _number,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name)


def _number(value: float, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}".replace("-", "\N{MINUS SIGN}")

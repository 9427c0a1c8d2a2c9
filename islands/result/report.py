"""A result as one page that works offline, and as a few lines for a notebook."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import jinja2
import numpy as np

from islands import __version__
from islands.drawing.charts import draw_dendrogram, draw_scores
from islands.drawing.graph import draw_network
from islands.graphs.arcs import ArcPairs
from islands.graphs.constraints import stated_equivalence
from islands.graphs.distances import compare_arcs
from islands.result.command import repeat_command
from islands.result.contents import Contents
from islands.result.panels import describe_variables

_MOST_DRAWN = 100  # with more variables than this, an ensemble's members get no pictures
_MOST_PICTURES = 20  # of members
_MOST_MARKS = 300


def render_report(result: Contents) -> str:
    ensemble, sure = result.ensemble, result.confidence
    return _template("report.html").render(
        result=result,
        version=__version__,
        graph=draw_result(result, result.arcs),
        consensus=sure and draw_result(result, sure.consensus.arcs),
        scores=_score_chart(result),
        members=list(_members(result)),
        dendrogram=ensemble and ensemble.dendrogram and draw_dendrogram(*ensemble.dendrogram),
        command=repeat_command(result.data, result.config),
        variables=describe_variables(result.network),
    )


def _members(result: Contents) -> Iterator[dict[str, Any]]:
    if not (ensemble := result.ensemble):
        return
    equivalence = stated_equivalence(result.variables, result.config, result.intervened)
    for number, member in enumerate(ensemble.members):
        arcs = [arc for arc in member.arcs if arc[0] in ensemble._names]
        drawn = len(result.variables) <= _MOST_DRAWN and number < _MOST_PICTURES
        yield {
            "arcs": len(arcs),
            "weight": ensemble.weights and ensemble.weights[number],
            "clusters": sum(len(v.states) for v in member._variables if v.latent),
            "against_best": None
            if arcs == result.network.arcs
            else compare_arcs(arcs, result.arcs),
            "picture": drawn and draw_network(result.variables, arcs, None, equivalence),
        }


def render_summary(result: Contents) -> str:
    return _template("summary.html").render(result=result, graph=draw_result(result, result.arcs))


def draw_result(result: Contents, arcs: ArcPairs) -> str:
    sure = result.confidence
    strengths = (
        {frozenset((arc.parent, arc.child)): arc.strength for arc in sure.strengths}
        if sure
        else None
    )
    equivalence = stated_equivalence(result.variables, result.config, result.intervened)
    return draw_network(result.variables, arcs, strengths, equivalence)


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("islands.result", "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(name)


def _score_chart(result: Contents) -> str:
    lines: dict[str, list[tuple[float, float]]] = {}
    # The trace has every island now and then; the history adds each moment that one took the lead.
    for row in sorted([*result.trace, *result.history], key=lambda row: (row.island, row.seconds)):
        line = lines.setdefault(f"island {row.island}" if result.trace else result.method, [])
        line.append(
            (
                row.seconds,
                max(row.best_score, line[-1][1]) if line and result.trace else row.best_score,
            )
        )
    clock = {row.generation: row.seconds for row in result.trace}
    optima = [
        (float(np.interp(optimum.generation, list(clock), list(clock.values()))), optimum.score)
        for optimum in result.optima[:_MOST_MARKS]
    ]
    migrations = []
    if len(lines) > 1 and result.config["migration_rate"]:
        interval = result.config["migration_interval"]
        every = interval * (1 + result.generations // interval // _MOST_MARKS)
        moments = np.arange(every, result.generations, every)
        migrations = np.interp(moments, list(clock), list(clock.values())).tolist()
    return draw_scores(lines, "seconds", optima, migrations)

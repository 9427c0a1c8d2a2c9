"""What the user sees: results on standard output, progress and notices on standard error."""

import io
import json
import logging
import math
import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

from islands.errors import counted, listed, logger
from islands.search.status_line import StatusLine
from islands.settings.as_flags import with_flags

if TYPE_CHECKING:
    from islands.result import Result
    from islands.tables import Note

_MOST_ARCS = 10  # that are printed, if the result is also written to a folder


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if sys.stderr.isatty():  # blank any line of progress; not every console knows escapes
            blanks = " " * (shutil.get_terminal_size().columns - 1)
            click.echo(f"\r{blanks}\r", err=True, nl=False)
        click.echo(with_flags(record.getMessage()), err=True)


def print_in_utf8() -> None:
    """Redirected output is otherwise in the locale's encoding, which may lack a name's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def show_notices() -> None:
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)


def be_quiet(_context: object, _flag: object, wanted: bool) -> None:
    if wanted:
        logger.setLevel(logging.ERROR)


def status_line() -> StatusLine:
    """Where standard error is no terminal, it is a plain line now and then."""
    return StatusLine(logging.INFO, plain=True)


def with_flags_as_json(notes: "list[Note]") -> list[dict[str, Any]]:
    return [{"column": column, "text": with_flags(text)} for column, text in notes]


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def print_figures(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:  # JSON cannot hold an infinity
        print_json({name: None if value == -math.inf else value for name, value in figures.items()})
        return
    for name, value in figures.items():
        if isinstance(value, float):
            value = round(value, 4) if abs(value) >= 0.01 else float(f"{value:.3g}")
        click.echo(f"{name.replace('_', ' '):24} {value}")


def printable(label: object) -> str:
    """The label as text, escaped if it has characters that could control a terminal."""
    return str(label) if str(label).isprintable() else repr(label)


def print_result(result: "Result", out: str | None, as_json: bool) -> None:
    if as_json:
        print_json(result.summary() | {"notes": with_flags_as_json(result.notes)})
        return
    where = "on Ray" if result.ran_on == "ray" else "in process"
    click.echo(
        f"{result.config['score']} {result.score:.4f}: {counted(len(result.arcs), 'arc')} among "
        f"{counted(len(result.variables), 'variable')}\n"
        f"{result.method} ran {where} for {result.generations:,} generations and "
        f"{result.search_seconds:.2f} s; stop reason: {result.stop_reason}"
    )
    if result.proven:
        click.echo("It is proven that no network has a higher score.")
    if pag := result.pag:
        hidden = sum(mark == "<->" for _, mark, _ in pag)
        edges = counted(len(pag.edges), "edge")
        click.echo(f"The PAG in pag.csv has {edges}, with a hidden cause (<->) on {hidden:,}")
    if result.ensemble:
        click.echo(f"An ensemble of {len(result.ensemble.members)} networks")
    if (sure := result.confidence) and result.config["bootstrap"]:
        click.echo(
            f"The consensus of {sure.resamples:,} resamples has {len(sure.consensus.arcs):,} arcs "
            f"of strength {sure.threshold:.2f} or more"
        )
    most = _MOST_ARCS if out else None
    if pag:  # and not the network's arcs, some of which it may deny
        for one, mark, other in pag.edges[:most]:
            click.echo(f"{one!r} {mark} {other!r}")
        if most and len(pag.edges) > most:
            click.echo(f"and {len(pag.edges) - most:,} more, in pag.csv")
    else:
        _print_arcs(result, most)
    if out:
        click.echo(f"Written to {out}. Open report.html there")


def _print_arcs(result: "Result", most: int | None) -> None:
    """With `most`, the rest are in the result's files."""
    from islands.graphs.arcs import GIVEN, OPEN, STABLE
    from islands.result.sureness import FIRM, TRACK_RECORD, sureness_of

    if not (result.confidence and result.arcs and (sureness := sureness_of(result))):
        for parent, child in () if most else result.arcs:
            click.echo(f"{parent!r} -> {child!r}")
        return
    for arc in sureness.arcs[:most]:
        line = "--" if arc.verdict == OPEN else "->"
        click.echo(f"{arc.parent!r} {line} {arc.child!r}  {arc.strength_text} {arc.verdict}")
    if most and len(sureness.arcs) > most:
        click.echo(f"and {len(sureness.arcs) - most:,} more, in strengths.csv")
    given, stable, unsettled = (len(sureness.with_verdict(v)) for v in (GIVEN, STABLE, OPEN))
    click.echo(
        f"In at least {FIRM:.0%} of {counted(result.confidence.resamples, 'resample')}: "
        f"{counted(len(sureness.firm), 'arc')}, whose direction is given for {given:,}, "
        f"stable for {stable:,} and open for {unsettled:,}."
    )
    if any(arc.verdict == STABLE for arc in sureness.arcs):
        click.echo(TRACK_RECORD)
    pivots, settled = sureness.pivots
    if pivots:
        click.echo(f"The order of {listed(pivots)} (--tier) would settle up to {settled:,} more.")

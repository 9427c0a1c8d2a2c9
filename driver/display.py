"""What the user sees: results on standard output, progress and notices on standard error."""

import datetime
import json
import logging
import math
import re
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from islands.search.progress import Progress

if TYPE_CHECKING:
    from islands.result import Result
    from islands.tables.columns import Note

_PLAIN_SECONDS = 5  # between progress lines when standard error is not a terminal
_CLEAR_LINE = "\r\x1b[K"
_KEYWORD = re.compile(r'`([a-z_]+)=(?:True|\[?"?([^`"]*)"?\]?)`')


def with_flags(message: object) -> str:
    """The library's messages name keywords, as `max_cells=` or `na=["?"]`. Here they are flags."""

    def flag(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        name = "tier" if name == "tiers" else name.replace("_", "-")
        return f"--{name}" + (f" {shlex.quote(value)}" if value else "")

    return _KEYWORD.sub(flag, str(message)).replace("`inspect`", "`islands inspect`")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        line = with_flags(record.getMessage())
        click.echo((_CLEAR_LINE if sys.stderr.isatty() else "") + line, err=True)


def show_notices() -> None:
    logger = logging.getLogger("islands")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)


def be_quiet(_context: object, _flag: object, wanted: bool) -> None:
    if wanted:
        logging.getLogger("islands").setLevel(logging.ERROR)


def describe(progress: Progress) -> str:
    if progress.best_score is None:
        return progress.state
    parts = [
        f"generation {progress.generation:,}",
        f"best {progress.best_score:,.2f}",
        f"optima {progress.optima:,}",
        f"{_duration(progress.seconds)} elapsed",
    ]
    if progress.seconds_left is not None and not progress.done:
        parts.append(f"{_duration(progress.seconds_left)} left")
    if progress.stage:
        parts.append(progress.stage)
    if progress.restarts:
        parts.append(f"restarts {progress.restarts}")
    return ", ".join(parts)


@contextmanager
def live_line() -> Iterator[Callable[[str, bool], None]]:
    """One line that updates on a terminal; elsewhere, a plain line now and then, and the last."""
    terminal, shown_at = sys.stderr.isatty(), -float("inf")
    quiet = not logging.getLogger("islands").isEnabledFor(logging.INFO)

    def show(line: str, last: bool) -> None:
        nonlocal shown_at
        if quiet:
            return
        if terminal:
            click.echo(
                _CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], err=True, nl=False
            )
        elif last or time.monotonic() - shown_at >= _PLAIN_SECONDS:
            click.echo(line, err=True)
            shown_at = time.monotonic()

    try:
        yield show
    finally:
        if terminal and not quiet:
            click.echo(_CLEAR_LINE, err=True, nl=False)


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    with live_line() as show:
        yield lambda now: None if now.best_score is None else show(describe(now), now.done)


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
        f"{result.config['score']} {result.score:.4f}: {len(result.arcs):,} arcs among "
        f"{len(result.variables):,} variables, {len(result.optima):,} optima listed\n"
        f"{result.method} ran {where} for {result.generations:,} generations and "
        f"{result.search_seconds:.2f} s; stop reason: {result.stop_reason}"
    )
    if result.ensemble:
        click.echo(f"An ensemble of {len(result.ensemble.members)} networks")
    if sure := result.confidence:
        click.echo(
            f"The consensus of {sure.resamples:,} resamples has {len(sure.consensus.arcs):,} arcs "
            f"of strength {sure.threshold:.2f} or more"
        )
    if out:
        click.echo(f"Written to {out}")
    else:
        for parent, child in result.arcs:
            click.echo(f"{parent!r} -> {child!r}")


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))

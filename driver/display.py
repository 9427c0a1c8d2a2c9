"""What the user sees: results on standard output, progress and notices on standard error."""

import datetime
import json
import logging
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from islands.progress import Progress

if TYPE_CHECKING:
    from islands.result import Result

_PLAIN_SECONDS = 5  # between progress lines when standard error is not a terminal
_CLEAR_LINE = "\r\x1b[K"


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo((_CLEAR_LINE if sys.stderr.isatty() else "") + record.getMessage(), err=True)


def show_notices() -> None:
    logger = logging.getLogger("islands")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)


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
    if progress.restarts:
        parts.append(f"restarts {progress.restarts}")
    return ", ".join(parts)


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """One line that updates on a terminal; elsewhere, a plain line now and then."""
    terminal, shown_at = sys.stderr.isatty(), -float("inf")

    def show(progress: Progress) -> None:
        nonlocal shown_at
        if terminal:
            line = describe(progress)[: shutil.get_terminal_size().columns - 1]
            click.echo(_CLEAR_LINE + line, err=True, nl=False)
        elif progress.best_score is not None and (
            progress.done or time.monotonic() - shown_at >= _PLAIN_SECONDS
        ):
            click.echo(describe(progress), err=True)
            shown_at = time.monotonic()

    try:
        yield show
    finally:
        if terminal:
            click.echo(_CLEAR_LINE, err=True, nl=False)


def print_result(result: "Result", out: str | None, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result.summary()))
        return
    where = "on Ray" if result.ran_on == "ray" else "in process"
    click.echo(
        f"{result.config['score']} {result.score:.4f}: {len(result.arcs):,} arcs among "
        f"{len(result.variables):,} variables, {len(result.optima):,} optima listed\n"
        f"{result.method} ran {where} for {result.generations:,} generations and "
        f"{result.search_seconds:.2f} s; stop reason: {result.stop_reason}"
    )
    if out:
        click.echo(f"Written to {out}")
    else:
        for parent, child in result.arcs:
            click.echo(f"{parent!r} -> {child!r}")


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=round(seconds)))

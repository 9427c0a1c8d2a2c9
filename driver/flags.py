"""Flags that several commands share."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

import click


def option(usage: str, text: str, *name: str, **more: Any) -> Callable[[Any], Any]:
    """`usage` is the flag as its help shows it, with a word for each value that it takes."""
    flag, *values = usage.split()
    more |= {"metavar": " ".join(values), "nargs": len(values)} if values else {"is_flag": True}
    return click.option(flag, *name, help=text, **more)


as_json = option("--json", "Print the answer as JSON.", "as_json")
address = option(
    "--address ADDRESS",
    "Where to run: HOST:PORT or ray://HOST:PORT for a Ray cluster, local for a private Ray on "
    "this machine, or none for this process. Unless set, a running Ray is used if there is one.",
)
config = option(
    "--config FILE.toml",
    "Read settings from a TOML file, or from a run's result.json. Flags override them.",
)
data = option(
    "--data FILE",
    "The table that the run was learned from. A finished run keeps no rows, so it needs this "
    "if its own file has moved, or it had none.",
    type=click.Path(readable=False),
)
level = option(
    "--level X",
    "The share of samples in which an interval should hold the truth. [0.9]",
    default="0.9",
)
seed = option("--seed N", "The seed of the random draws. [0]", default="0")
do = option(
    "--do A=a",
    "Force variable A to the state or number a, cutting it off from its parents. Repeatable.",
    multiple=True,
)
_MOST_NEEDED = {
    "--tier A,B": "The next variables in order of time. Repeatable.",
    "--bootstrap N": "Learn on N resamples and keep their networks; 0 for none.",
    "--hidden-causes": "Look for common causes that are not in the table.",
    "--subject NAME": "The column that says whose each row is.",
    "--time NAME": "The column of times, to learn arcs from the past.",
    "--weights NAME": "The column of survey weights.",
    "--drop A,B": "Leave these columns out.",
    "--na TEXT": "Read this label as a missing value. Repeatable.",
    "--aim prediction": "Aim at predicting new rows, not at the true graph.",
    "--time-limit SECONDS": "Search for this long.",
    "--seed N": "The same seed gives the same network. [0]",
}
_IN_A_LINE = {
    "--out": "Write the result here. [a new folder in runs/]",
    "--config": "Read settings from a file.",
    "--address": "Where to run: a Ray's HOST:PORT, local or none.",
}
overwrite = option("--overwrite", "Replace an earlier run in --out.")
overwrite_table = option("--overwrite", "Replace the output, if it is a table that exists.")


def path(name: str, metavar: str | None = None) -> Callable[[Any], Any]:
    """An argument that the shell completes as a file's name. The library checks it."""
    return click.argument(name, metavar=metavar, type=click.Path(readable=False))


class WithSettings(click.Command):
    """A command with a flag for each setting that a `call` of the library takes, or `only` some."""

    def __init__(
        self, *arguments: Any, call: str = "learn", only: tuple[str, ...] = (), **keywords: Any
    ) -> None:
        super().__init__(*arguments, **keywords)
        self._call, self._only, self._brief = call, only, call == "learn" and not only
        if self._brief:
            every = click.Option(["--help-all"], is_flag=True, is_eager=True, expose_value=False)
            every.help, every.callback = "Show every option, by topic.", self._show_all
            self.params.append(every)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *chain(*self.sections.values())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = [flag for flag in super().get_params(ctx) if isinstance(flag, click.Option)]
        brief = self._brief and not ctx.meta.get("help_all")
        for title, flags in {"Options": own, **({} if brief else self.sections)}.items():
            records = list(filter(None, (flag.get_help_record(ctx) for flag in flags)))
            with formatter.section(title):
                formatter.write_dl(_first_page(records) if brief else records)

    def _show_all(self, ctx: click.Context, _flag: click.Parameter, wanted: bool) -> None:
        if wanted and not ctx.resilient_parsing:
            ctx.meta["help_all"] = True
            click.echo(ctx.get_help())
            ctx.exit()

    @cached_property
    def sections(self) -> dict[str, list[click.Option]]:
        from driver.setting_flags import flags_by_section  # loads pydantic, which `--help` can skip

        return flags_by_section(self._call, self._only)


def _first_page(own: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A command's own options, and those that most people need, in a line each."""
    shown = [(usage, _IN_A_LINE.get(usage.split()[0], text)) for usage, text in own]
    return [*_MOST_NEEDED.items(), *(each for each in shown if each[0][:2] not in ("-q", "-h"))]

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
overwrite = option("--overwrite", "Replace an earlier run in --out.")


def path(name: str, metavar: str | None = None) -> Callable[[Any], Any]:
    """An argument that the shell completes as a file's name. The library checks it."""
    return click.argument(name, metavar=metavar, type=click.Path(readable=False))


class WithSettings(click.Command):
    """A command with a flag for each setting that a `call` of the library takes, or `only` some."""

    def __init__(
        self, *arguments: Any, call: str = "learn", only: tuple[str, ...] = (), **keywords: Any
    ) -> None:
        super().__init__(*arguments, **keywords)
        self._call, self._only = call, only

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *chain(*self.sections.values())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = [flag for flag in super().get_params(ctx) if isinstance(flag, click.Option)]
        for title, flags in {"Options": own, **self.sections}.items():
            with formatter.section(title):
                records = (flag.get_help_record(ctx) for flag in flags)
                formatter.write_dl(list(filter(None, records)))

    @cached_property
    def sections(self) -> dict[str, list[click.Option]]:
        from driver.setting_flags import flags_by_section  # loads pydantic, which `--help` can skip

        return flags_by_section(self._call, self._only)

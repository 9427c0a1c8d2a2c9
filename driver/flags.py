"""Flags that several commands share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
address = click.option(
    "--address",
    metavar="ADDRESS",
    help="Where to run: HOST:PORT or ray://HOST:PORT for a Ray cluster, local for a private Ray on "
    "this machine, or none for this process. Unless set, a running Ray is used if there is one.",
)
config = click.option(
    "--config",
    metavar="FILE.toml",
    help="Read settings from a TOML file, or from a run's result.json. Flags override them.",
)
data = click.option(
    "--data",
    metavar="FILE",
    type=click.Path(readable=False),
    help="The table that the run was learned from. A finished run keeps no rows, so it needs this "
    "if its own file has moved, or it had none.",
)
level = click.option(
    "--level",
    metavar="X",
    default="0.9",
    help="The share of samples in which a bootstrap's interval should hold the truth. [0.9]",
)
seed = click.option("--seed", metavar="N", default="0", help="The seed of the random draws. [0]")
do = click.option(
    "--do",
    multiple=True,
    metavar="A=a",
    help="Force variable A to the state or number a, cutting it off from its parents. Repeatable.",
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace an earlier run in --out.")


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
        return [
            *super().get_params(ctx),
            *(flag for some in self.sections.values() for flag in some),
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = [flag for flag in super().get_params(ctx) if isinstance(flag, click.Option)]
        for title, flags in {"Options": own, **self.sections}.items():
            with formatter.section(title):
                formatter.write_dl(
                    [record for flag in flags if (record := flag.get_help_record(ctx))]
                )

    @cached_property
    def sections(self) -> dict[str, list[click.Option]]:
        from driver.setting_flags import flags_by_section  # loads pydantic, which `--help` can skip

        return flags_by_section(self._call, self._only)

"""Flags that several commands share."""

from functools import cached_property
from typing import Any

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
address = click.option(
    "--address",
    metavar="ADDRESS",
    help="A Ray address; local, for a private Ray; or none, for this process. "
    "Unset, a running Ray is used if there is one.",
)
config = click.option("--config", metavar="FILE.toml", help="Settings in a file; flags win.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace an earlier run in --out.")


class WithSettings(click.Command):
    """A command with flags for the named settings, or for all of them."""

    def __init__(self, *arguments: Any, settings: tuple[str, ...] = (), **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._settings = settings

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._flags]

    @cached_property
    def _flags(self) -> list[click.Option]:
        from driver.setting_flags import flags  # loads pydantic, which `islands --help` can skip

        return flags(self._settings)

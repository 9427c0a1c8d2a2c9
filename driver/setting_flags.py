"""One flag per setting, made from its model. Unset flags are None; the library checks the rest."""

import csv
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from islands.settings.as_flags import flag_of
from islands.settings.base import NameList
from islands.settings.catalogue import catalogue
from islands.settings.methods import METHODS

_ARC_LISTS = ("require", "forbid")
_METAVARS = {
    "start": "ARCS",
    **dict.fromkeys(("islands", "lags"), "N|auto"),
    **dict.fromkeys(("arc_penalty", "smoothing"), "X|auto"),
    "method": "|".join(METHODS),
    "separator": "CHAR",
    "knowledge": "FILE",
    **dict.fromkeys(("time_limit", "checkpoint_every"), "SECONDS"),
    **dict.fromkeys(("encoding", "sheet", "counts", "weights", "intervened", "target"), "NAME"),
    **dict.fromkeys(("subject", "time"), "NAME"),
}


def flags_by_section(call: str, only: tuple[str, ...] = ()) -> dict[str, list[click.Option]]:
    """The flags of a call in the catalogue of settings, or `only` some of them."""
    sections: dict[str, list[click.Option]] = {}
    for name, field, section, text in catalogue(call):
        if not only or name in only:
            flags = _arc_flags(name, text) if name in _ARC_LISTS else [_flag(name, field, text)]
            sections.setdefault(section, []).extend(flags)
    return sections


def _arc_flags(name: str, text: str) -> list[click.Option]:
    """One flag for single arcs and one for files of them, which add up to one setting."""

    def keep_files(context: click.Context, _flag: click.Parameter, files: list[str]) -> None:
        context.meta[name] = files

    def gather(context: click.Context, _flag: click.Parameter, arcs: list[Any]) -> Any:
        if not (files := context.meta[name]) or context.resilient_parsing:
            return list(arcs) or None
        from islands.networks.given_graphs import graph_in

        return [*arcs, *(arc for file in files for arc in graph_in(file).pairs)]

    repeatable = partial(click.Option, multiple=True)
    arcs = repeatable([f"--{name}"], nargs=2, metavar="A B", help=f"{text} Repeatable.")
    about = f"{name.title()} every arc in this file. Repeatable."
    files = repeatable(
        [f"--{name}-file"], type=click.Path(readable=False), metavar="ARCS", help=about
    )
    files.is_eager, files.expose_value = True, False
    arcs.callback, files.callback = gather, keep_files
    return [arcs, files]


def _flag(name: str, field: FieldInfo, text: str) -> click.Option:
    kind, flag = field.annotation, flag_of(name)

    def given(value: Any, typed: Any) -> Any:
        """An empty list leaves a setting unset, but for `--roots ""`, which means none."""
        return value if value or (typed and name == "roots") else None

    def repeatable(metavar: str, convert: Callable[[Any], Any]) -> click.Option:
        return click.Option(
            [flag, name],
            nargs=len(metavar.split()),
            multiple=True,
            metavar=metavar,
            callback=lambda _context, _flag, values: given(convert(values), values),
            help=f"{text} Repeatable.",
        )

    if name.startswith("no_"):
        return click.Option([flag], is_flag=True, default=None, help=text)
    if name == "skip_rows":
        return repeatable("N,N", ",".join)
    if kind in (bool, bool | None):
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
    if name == "na":
        return repeatable("TEXT", list)
    if name == "tiers":
        return repeatable("A,B", lambda tiers: list(map(split_names, tiers)))
    if get_origin(kind) is dict:
        return repeatable("COLUMN X,Y", lambda pairs: {c: split_names(x) for c, x in pairs})
    if kind == get_args(NameList)[0]:
        return repeatable("A,B", lambda lists: [x for items in lists for x in split_names(items)])
    literals = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
    choices = [choice for each in literals for choice in get_args(each)]
    metavar = "|".join(choices) or ("N" if int in (kind, *get_args(kind)) else "X")
    metavar = _METAVARS.get(name, metavar)
    return click.Option([flag], metavar=metavar, help=text, shell_complete=_completion(metavar))


def _completion(metavar: str) -> Callable[[Any, Any, str], list[str]]:
    words = metavar.split("|") if "|" in metavar and metavar.islower() else []
    return lambda _context, _flag, typed: [word for word in words if word.startswith(typed)]


def split_names(items: str) -> list[str]:
    """As a line of CSV, so that a name with a comma can be quoted."""
    return next(csv.reader([items], skipinitialspace=True))

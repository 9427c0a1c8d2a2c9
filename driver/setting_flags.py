"""One flag per setting, made from its model. Unset flags are None; the library checks the rest."""

import csv
import pkgutil
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from islands.config import METHODS
from islands.options import Names, Options

_METAVARS = {
    "start": "ARCS",
    "islands": "N|auto",
    "method": "|".join(METHODS),
    "separator": "CHAR",
    **dict.fromkeys(("time_limit", "checkpoint_every"), "SECONDS"),
    **dict.fromkeys(("encoding", "sheet", "counts", "target"), "NAME"),
}


def flags_by_section(model: str | None, only: tuple[str, ...]) -> dict[str, list[click.Option]]:
    """For the model at a dotted path, or else for all the methods' settings."""
    models = [pkgutil.resolve_name(model)] if model else [each for each, _ in METHODS.values()]
    bases: list[Any] = [
        base for each in models for base in each.mro()[::-1] if issubclass(base, Options)
    ]
    sections: dict[str, list[click.Option]] = {}
    done = set()
    for base in bases:
        for name, field in base.model_fields.items():
            if name not in done and (not only or name in only):
                done.add(name)
                default = _shown(field.default) if model else _method_defaults(name)
                text = f"{field.description} [{default}]" if default else f"{field.description}"
                sections.setdefault(base.section, []).append(_flag(name, field, text))
    return sections


def _flag(name: str, field: FieldInfo, text: str) -> click.Option:
    kind, flag = field.annotation, f"--{name.replace('_', '-')}"

    def repeatable(metavar: str, convert: Callable[[Any], Any], flag: str = flag) -> click.Option:
        return click.Option(
            [flag, name],
            nargs=len(metavar.split()),
            multiple=True,
            metavar=metavar,
            callback=lambda _context, _flag, values: convert(values) or None,
            help=f"{text} Repeatable.",
        )

    if kind is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
    if name in ("require", "forbid", "na"):
        return repeatable("TEXT" if name == "na" else "A B", list)
    if name == "tiers":
        return repeatable("A,B", lambda tiers: list(map(_split, tiers)), "--tier")
    if get_origin(kind) is dict:
        return repeatable(
            "COLUMN X,Y", lambda pairs: {column: _split(items) for column, items in pairs}
        )
    if kind == get_args(Names)[0]:
        return repeatable("A,B", lambda lists: [item for items in lists for item in _split(items)])
    choices = [
        c for each in (kind, *get_args(kind)) if get_origin(each) is Literal for c in get_args(each)
    ]
    metavar = "|".join(choices) or ("N" if int in (kind, *get_args(kind)) else "X")
    metavar = _METAVARS.get(name, metavar)
    return click.Option([flag], metavar=metavar, help=text, shell_complete=_completion(metavar))


def _completion(metavar: str) -> Callable[[Any, Any, str], list[str]]:
    words = metavar.split("|") if "|" in metavar and "N" not in metavar else []
    return lambda _context, _flag, typed: [word for word in words if word.startswith(typed)]


def _method_defaults(name: str) -> str:
    """The usual default, and the methods that have another."""
    methods: dict[str, list[str]] = {}
    for method, (model, preset) in METHODS.items():
        if name in model.model_fields:
            methods.setdefault(
                _shown(preset.get(name, model.model_fields[name].default)), []
            ).append(method)
    usual, *others = sorted(methods, key=lambda value: -len(methods[value]))
    return "; ".join([usual, *(f"{value} for {', '.join(methods[value])}" for value in others)])


def _shown(default: Any) -> str:
    return str(default).lower() if isinstance(default, str | int | float) else ""


def _split(items: str) -> list[str]:
    """As a line of CSV, so that a name with a comma can be quoted."""
    return next(csv.reader([items], skipinitialspace=True))

"""One flag per setting, made from its model. Unset flags are None; the library checks the rest."""

import csv
from typing import Any, Literal, get_args, get_origin

import click

from islands.config import METHODS, OPTIONS


def flags(names: tuple[str, ...]) -> list[click.Option]:
    return [_flag(name) for name in names or OPTIONS]


def _flag(name: str) -> click.Option:
    kind, flag = OPTIONS[name].annotation, f"--{name.replace('_', '-')}"
    text = f"{OPTIONS[name].description}{_default(name)}"
    if kind is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}"], default=None, help=text)
    if name in ("require", "forbid"):
        text = f"{text} Repeatable."
        return click.Option(
            [flag], nargs=2, multiple=True, metavar="A B", callback=_arcs, help=text
        )
    if name == "tiers":
        text = f"{text} Give the flag once per tier."
        return click.Option(
            ["--tier", name], multiple=True, metavar="A,B", callback=_tiers, help=text
        )
    metavar = "N" if int in (kind, *get_args(kind)) else "X"
    if get_origin(kind) is Literal:
        metavar = "|".join(get_args(kind))
    special = {"start": "ARCS", "islands": "N|auto", "method": "|".join(METHODS)}
    return click.Option([flag], metavar=special.get(name, metavar), help=text)


def _default(name: str) -> str:
    """The usual default, and the methods that have another."""
    methods: dict[Any, list[str]] = {}
    for method, (model, preset) in METHODS.items():
        if name in model.model_fields:
            value = preset.get(name, model.model_fields[name].default)
            methods.setdefault(value, []).append(method)
    usual, *others = sorted(methods, key=lambda value: -len(methods[value]))
    if usual in (None, ()):
        return ""
    shown = [f"{usual}", *(f"{value} for {', '.join(methods[value])}" for value in others)]
    return f" [{'; '.join(shown).lower()}]"


def _arcs(_context: object, _flag: object, values: tuple[Any, ...]) -> Any:
    return values or None


def _tiers(_context: object, _flag: object, values: tuple[str, ...]) -> Any:
    return [next(csv.reader([tier], skipinitialspace=True)) for tier in values] or None

"""Write islands/settings/keywords.py, from which editors and type checkers learn the settings."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from islands.settings.base import NameGroups, NameList
from islands.settings.catalogue import MODELS, catalogue

MODULE = Path(__file__).parents[1] / "islands/settings/keywords.py"
_HEAD = '''\
"""The keywords of each call, for editors. `scripts/keywords.py` writes this file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict
'''
_EXTENDS = {
    **dict.fromkeys(("inspect", "ask"), ("rows",)),
    **dict.fromkeys(("score", "fit"), ("inspect",)),
    "learn": ("fit", "score"),
    **dict.fromkeys(("predict", "forecast"), ("ask",)),
}
_OWN_PARAMETERS = {("score", "score"), ("forecast", "steps")}  # names in a call's own signature
# These settings accept more kinds of value than their models store.
_BY_NAME = {
    **dict.fromkeys(("start", "require", "forbid", "knowledge"), "Any"),
    "skip_rows": "Iterable[int] | int",
    "islands": 'int | Literal["auto"]',
    "lags": 'int | Literal["auto"]',
    "arc_penalty": 'float | Literal["auto"]',
    "smoothing": 'float | Literal["auto"]',
}
_BY_TYPE = {
    get_args(NameList)[0]: "Iterable[Any] | float",
    NameGroups: "Iterable[Sequence[Any]]",
}


def module() -> str:
    return "\n".join([_HEAD, *(line for call in MODELS for line in _dictionary(call))])


def _dictionary(call: str) -> Iterator[str]:
    bases = _EXTENDS.get(call, ())
    inherited = {e.name for b in bases for e in catalogue(b) if (b, e.name) not in _OWN_PARAMETERS}
    parent = ", ".join(f"{base.title()}Keywords" for base in bases) or "TypedDict"
    yield f"\nclass {call.title()}Keywords({parent}, total=False):"
    for entry in catalogue(call):
        if entry.name not in inherited and (call, entry.name) not in _OWN_PARAMETERS:
            yield f"    {entry.name}: {_BY_NAME.get(entry.name) or _type(entry.field)} | None"
            yield textwrap.indent(textwrap.fill(f'"""{entry.text}"""', 96), "    ")
    yield ""


def _type(field: FieldInfo) -> str:
    kind = field.annotation
    if kind in _BY_TYPE:
        return _BY_TYPE[kind]
    if get_origin(kind) is dict:
        return "Mapping[Any, Sequence[Any]]"
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        return f"Literal{list(get_args(kind))}".replace("'", '"')
    return kind.__name__ if kind in (bool, int, float, str) else "str | int"


if __name__ == "__main__":
    MODULE.write_text(module(), "utf-8")

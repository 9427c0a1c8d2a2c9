"""Files that carry a format version, so that a later release can tell how to read them."""

import json
from typing import Any

from islands.errors import InputError


def format_versioned(values: dict[str, Any], version: int) -> str:
    """JSON that a person can read: a line for each key, and for each object in a list of them."""

    def compact(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def spread(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(compact, value)) + "\n  ]"
        return compact(value)

    lines = (
        f'  "{key}": {spread(value)}'
        for key, value in ({"format_version": version} | values).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def parse_versioned(content: bytes | str, name: str, newest: int) -> dict[str, Any]:
    """The keys of a JSON file, less its `format_version`, which must be one that we know."""
    try:
        values = json.loads(content)
        version = int(values.pop("format_version"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name} is damaged.") from None
    check_version(version, name, newest)
    return values


def check_version(version: int, name: str, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{name} has format {version}, from a newer bn-islands. Upgrade to open it."
        )

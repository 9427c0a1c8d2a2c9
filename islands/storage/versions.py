"""Files that carry a format version, so that a later release can tell how to read them."""

import json
from typing import Any

from islands.errors import InputError


def format_versioned(values: dict[str, Any], version: int, indent: int | None = None) -> str:
    versioned = {"format_version": version} | values
    return json.dumps(versioned, ensure_ascii=False, indent=indent) + "\n"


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

"""Our own JSON, which holds the `to_dict()` of a network or an ensemble, and so loses nothing."""

from pathlib import Path
from typing import Any

from islands.storage.versions import format_versioned, parse_versioned

FORMAT_VERSION = 2  # which adds continuous variables, dates, hidden clusters and weighted ensembles
EXTENSION = ".json"
MARK = rb'(?s).*"kind":\s*"(network|ensemble)"'


def is_native(path: Path) -> bool:
    return path.suffix.lower() == EXTENSION


def write(fields: dict[str, Any]) -> str:
    return format_versioned(fields, FORMAT_VERSION)


def read(text: str | bytes) -> dict[str, Any]:
    return parse_versioned(text, "The file", FORMAT_VERSION)

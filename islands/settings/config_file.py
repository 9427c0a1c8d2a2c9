"""Settings in a file, as `--config` names one."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islands.errors import InputError
from islands.settings.base import Settings, refuse_unknown, without_unset
from islands.settings.methods import LEARN_NAMES
from islands.storage.migrations import current_config

ConfigFile = str | os.PathLike[str] | None


def with_config(config: ConfigFile, given: Mapping[str, Any]) -> dict[str, Any]:
    """The file's settings and those given beside it, which win."""
    return read_config(config) | without_unset(given)


def read_config(path: ConfigFile) -> dict[str, Any]:
    """The settings in a TOML file, where keys may have hyphens as flags do, or in a result.json."""
    if not path:
        return {}
    try:
        text = Path(path).read_text("utf-8-sig")
        is_result = Path(path).suffix == ".json"
        values = current_config(json.loads(text)["config"]) if is_result else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError) as error:
        hint = " For Tetrad's knowledge, give `knowledge=`." * (Path(path).suffix == ".txt")
        raise InputError(
            f"{path} is neither UTF-8 TOML nor a result.json: {error}.{hint}"
        ) from None
    for name in ("start", "require", "forbid", "knowledge"):
        if isinstance(values.get(name), str):
            values[name] = Path(path).parent / values[name]
    return {key.replace("-", "_"): value for key, value in values.items()}


def for_models(
    config: ConfigFile, given: Mapping[str, Any], *models: type[Settings]
) -> dict[str, Any]:
    """As `with_config`, for a call that takes only the settings of `models`.

    The file may have been written for a search, so the search's own settings are passed over.
    """
    known = [name for model in models for name in model.model_fields]
    stored = {k: v for k, v in read_config(config).items() if k in known or k not in LEARN_NAMES}
    refuse_unknown(values := without_unset(stored) | without_unset(given), known)
    return values

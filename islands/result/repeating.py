"""The settings that repeat a run, as a command and as a config file. Defaults are left out."""

import csv
import io
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

import tomli_w

from islands.result.contents import Contents
from islands.settings.as_flags import flag_of
from islands.settings.methods import BUDGETS, make_settings
from islands.settings.tables import TableSettings
from islands.storage.migrations import current_config

SETTINGS_FILE = "repeat.toml"
OPENING = "# The settings that this run of bn-islands was given."


def repeat_command(result: Contents) -> str:
    words, settings = ["islands", "learn", result.data or "DATA"], _as_given(result)
    if "start" in settings:  # no flag can hold a list of arcs
        return shlex.join([*words, "--config", SETTINGS_FILE])
    return shlex.join([*words, *(word for each in settings.items() for word in _flags(*each))])


def repeat_file(result: Contents) -> str:
    settings = {name.replace("_", "-"): value for name, value in _as_given(result).items()}
    return f"{OPENING} Use: islands learn DATA --config FILE\n{tomli_w.dumps(settings)}"


def _as_given(result: Contents) -> dict[str, Any]:
    config = current_config(result.config)
    names = _unusual(config) if result.given is None else result.given
    given = {name: config[name] for name in names if config.get(name) not in (None, [], {})}
    return given | ({"roots": config["roots"]} if "roots" in (result.given or ()) else {})


def _unusual(config: dict[str, Any]) -> list[str]:
    """For a result of version 0.1 or 0.2, which does not say what it was given."""
    usual = make_settings({"method": config["method"]}).model_dump(
        mode="json"
    ) | TableSettings().model_dump(mode="json")
    if config["aim"] != "score":  # it would pick others for these
        usual |= dict.fromkeys(("aim", "score", "penalty", "arc_penalty"))
    if config["aim"] == "prediction":
        usual["tune_score"] = None
    if any(config[name] != usual[name] for name in ("bins", "binning")):
        usual["numbers"] = None
    if any(config.get(name) != usual.get(name) for name in BUDGETS):
        usual |= dict.fromkeys(BUDGETS)  # one budget replaces them all
    return [name for name, value in config.items() if name == "method" or value != usual.get(name)]


def _flags(name: str, value: Any) -> Iterator[str]:
    flag = flag_of(name)
    if isinstance(value, bool):
        yield flag if value else f"--no-{flag[2:]}"
    elif isinstance(value, dict):
        for column, items in value.items():
            yield from (flag, column, _joined(items))
    elif name in ("require", "forbid"):
        for arc in value:
            yield from (flag, *arc)
    elif name in ("na", "tiers"):
        for item in value:
            yield from (flag, item if name == "na" else _joined(item))
    else:
        yield from (flag, _joined(value) if isinstance(value, list) else str(value))


def _joined(items: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(items)
    return line.getvalue().removesuffix("\r\n")

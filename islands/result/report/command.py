"""The command that repeats a run."""

import csv
import io
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from islands.settings.as_flags import flag_of
from islands.settings.methods import BUDGETS, make_settings
from islands.settings.tables import TableSettings
from islands.storage.migrations import current_config


def repeat_command(data: str | None, config: dict[str, Any]) -> str:
    words = ["islands", "learn", data or "DATA"]
    if config["start"]:  # no flag can hold a list of arcs
        return shlex.join([*words, "--config", "result.json"])
    config = current_config(config)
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
    for name, value in config.items():
        if name in ("method", "seed") or value not in (None, usual.get(name)):
            words += _flags(name, value)
    return shlex.join(words)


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

"""The command that repeats a question about an effect. Defaults are left out."""

import math
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from islands.causal.asking import Asked
from islands.networks.evidence import Range
from islands.settings.questions import EffectSettings
from islands.storage.folder import without_secrets


def effect_command(source: object, data: object, asked: Asked, settings: Mapping[str, Any]) -> str:
    """RESULT and DATA stand for what was given in memory."""
    target = asked.target if asked.state is None else f"{asked.target}={asked.state}"
    words: list[object] = ["islands", "effect", _path(source, "RESULT"), "--cause", asked.cause]
    words += ["--from", asked.before, "--to", asked.after, "--target", target]
    words += _design(asked)
    if data is not None:
        words += ["--data", _path(data, "DATA")]
    for name, value in settings.items():
        if value != EffectSettings.model_fields[name].default:
            words += [f"--{name}"] if value is True else [f"--{name}", value]
    return shlex.join(map(str, words))


def _design(asked: Asked) -> Iterator[object]:
    for name, value in asked.among.items():
        yield from ("--among", f"{name}={_typed(value)}")
    if asked.adjust is not None and not _several(asked.adjust):
        yield from ("--adjust", "")
    for role in "adjust", "instrument", "through":
        for name in _several(getattr(asked, role)):
            yield from (f"--{role}", name)
    if isinstance(event := asked.event, str):
        yield from ("--event", event)
    elif event is not None:
        [(name, state)] = event.items() if isinstance(event, Mapping) else [event]
        yield from ("--event", f"{name}={_typed(state)}")


def _typed(value: object) -> str:
    if isinstance(value, Range):
        return "..".join(
            "" if math.isinf(end) else f"{end:.15g}" for end in (value.low, value.high)
        )
    return "|".join(map(str, _several(value)))


def _several(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _path(given: object, otherwise: str) -> str:
    return without_secrets(str(given)) if isinstance(given, str | os.PathLike) else otherwise

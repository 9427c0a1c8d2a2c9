"""Which settings each call takes, described once for the flags, `help()` and the reference."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from pydantic.fields import FieldInfo

from islands.settings.base import Settings
from islands.settings.methods import LEARN_MODELS, METHODS
from islands.settings.questions import AskSettings, ForecastSettings, PredictSettings
from islands.settings.search import FitSettings, ScoreSettings
from islands.settings.tables import RowSettings, TableSettings

F = TypeVar("F", bound=Callable[..., Any])
MODELS: dict[str, tuple[type[Settings], ...]] = {
    "rows": (RowSettings,),
    "inspect": (TableSettings,),
    "score": (TableSettings, ScoreSettings),
    "fit": (TableSettings, FitSettings),
    "learn": LEARN_MODELS,
    "ask": (AskSettings,),
    "predict": (PredictSettings,),
    "forecast": (ForecastSettings,),
}
_ADVANCED = "Advanced: "
# Those of `learn` that do not stand under their model's own heading.
_TOPICS = {
    "What you know": "require forbid tiers roots knowledge max_parents start",
    "The run": "aim seed time_limit islands bootstrap threshold arc_penalty hidden_causes",
    "Prediction and ensembles": "smoothing ensemble target hidden clusters",
    f"{_ADVANCED}other ways to take numbers": "numbers continuous transform bins binning",
    f"{_ADVANCED}other scores and methods": "score sample_size penalty method",
    f"{_ADVANCED}memory and checkpoints": "max_cells memory_mb checkpoint_every",
}
_TOPIC_OF = {name: topic for topic, names in _TOPICS.items() for name in names.split()}


class Entry(NamedTuple):
    name: str
    field: FieldInfo
    section: str
    text: str  # the description, with the default in brackets


@cache
def catalogue(call: str) -> list[Entry]:
    """The settings of one of the calls in MODELS, with the advanced ones last."""
    entries: dict[str, Entry] = {}
    for model in MODELS[call]:
        for base in (base for base in model.mro()[::-1] if issubclass(base, Settings)):
            for name, field in base.model_fields.items():
                default = (call == "learn" and _method_defaults(name)) or _shown(field.default)
                default = "structure" if (call, name) == ("learn", "aim") else default
                if name not in entries:
                    text = field.description or _docstrings(base.__module__)[base.__name__, name]
                    text = text.replace("\n", " ") + f" [{default}]" * bool(default)
                    section = _TOPIC_OF.get(name, base.section) if call == "learn" else base.section
                    entries[name] = Entry(name, field, section, text)
    return sorted(entries.values(), key=lambda entry: entry.section.startswith(_ADVANCED))


def takes_settings(call: str) -> Callable[[F], F]:
    """Spell out a function's `**settings` in its signature and its docstring, for `help()`.

    Editors run no code, and read the same from the typed dictionaries of `keywords.py`.
    """

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *named, _ = signature.parameters.values()
        entries = [entry for entry in catalogue(call) if entry.name not in signature.parameters]
        kind = inspect.Parameter.KEYWORD_ONLY
        keywords = [inspect.Parameter(entry.name, kind, default=None) for entry in entries]
        vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Other Parameters", "-" * 16]
        for entry in entries:
            lines += [entry.name, textwrap.indent(textwrap.fill(entry.text, 84), "    ")]
        function.__doc__ = "\n".join(lines)
        return function

    return decorate


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and field. pydantic would parse the whole module for each class."""
    found = {}
    for model in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(model, ast.ClassDef):
            for pair in pairwise(model.body):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[model.name, name] = inspect.cleandoc(text)
    return found


def _method_defaults(name: str) -> str:
    """The usual default, and the methods that have another. Empty if no method has the setting."""
    methods: dict[str, list[str]] = {}
    for method, (model, preset) in METHODS.items():
        if name in model.model_fields:
            default = preset.get(name, model.model_fields[name].default)
            methods.setdefault(_shown(default), []).append(method)
    usual, *others = sorted(methods, key=lambda value: -len(methods[value])) or [""]
    return "; ".join([usual, *(f"{value} for {', '.join(methods[value])}" for value in others)])


def _shown(default: Any) -> str:
    return str(default).lower() if isinstance(default, str | int | float) else ""

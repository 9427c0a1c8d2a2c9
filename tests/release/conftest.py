"""Takes the changelog's upgrade steps for the releases' programs."""

import functools

import pytest

import islands
import islands.sklearn
from islands.api import learn

READING = {"numbers": "bins"}
FITTING = READING | {"smoothing": 1}
LEARNING = FITTING | {"aim": "score"}
CALLS = {"inspect": READING, "score": READING, "fit": FITTING}
CALLS |= dict.fromkeys(("learn", "cross_validate"), LEARNING)
COMMANDS = CALLS | dict.fromkeys(("validate", "submit"), LEARNING)


def with_keywords(call, step):
    return functools.wraps(call)(lambda *given, **keywords: call(*given, **step | keywords))


@pytest.fixture(autouse=True)
def _upgraded(request, monkeypatch):
    as_written = request.module.command

    def with_new_flags(name, *arguments, **keywords):
        if name in ("learn", "submit", "validate"):
            arguments = ["--help-all" if each == "--help" else each for each in arguments]
        if name in ("sample", "predict", "forecast", "fill") and "--help" not in arguments:
            arguments = [*arguments, "--overwrite"]
        return as_written(name, *arguments, **keywords)

    monkeypatch.setattr(request.module, "command", with_new_flags)
    if request.path.parent.name != "60712be":  # its program named no defaults
        return
    for name, step in CALLS.items():
        monkeypatch.setattr(islands, name, with_keywords(getattr(islands, name), step))
    monkeypatch.setattr(islands.Client, "submit", with_keywords(islands.Client.submit, LEARNING))
    monkeypatch.setattr(islands.sklearn.estimator, "learn", with_keywords(learn, {"aim": "score"}))
    for name in "StructureLearner", "BayesianNetworkClassifier":
        older = functools.partial(getattr(islands.sklearn, name), bins=3, smoothing=1.0)
        monkeypatch.setattr(islands.sklearn, name, older)
    as_released = request.module.command

    def command(name, *arguments, **keywords):
        flags = (f"--{key}={value}" for key, value in COMMANDS.get(name, {}).items())
        return as_released(name, *flags, *arguments, **keywords)

    monkeypatch.setattr(request.module, "command", command)

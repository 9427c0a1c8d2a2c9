"""The public docstrings describe every parameter and field, and their examples are true."""

import doctest
import inspect
import re

import pytest

import islands
from scripts import reference
from scripts.reference import ESTIMATORS, RETURNED_TYPES, members, parameters, parse

PUBLIC = [*(getattr(islands, name) for name in islands.__all__), *RETURNED_TYPES, *ESTIMATORS]
CLASSES = [value for value in PUBLIC if inspect.isclass(value)]
MEMBERS = [
    member.fget if isinstance(member, property) else member
    for kind in CLASSES
    for member in members(kind).values()
]
INTERNAL = {"blend", "distribution"}  # how the library itself reaches into a model
NEVER_CALLED = islands.Network, islands.Job, reference.JointState, reference.ContinuousPosterior
NEVER_CALLED += (reference.Pag,)
FUNCTIONS = list(dict.fromkeys([*filter(inspect.isfunction, PUBLIC), *MEMBERS]))


def name_of(value):
    return getattr(value, "__qualname__", value.__name__)


def described(value, section):
    """The names that have a description in one section of the docstring."""
    return [
        entry.name.lstrip("*") for entry in parse(value.__doc__)[1].get(section, ()) if entry.text
    ]


def fields_of(kind):
    """Those that the class declares, and those that its methods or its bases' methods assign."""
    names = set()
    for base in (base for base in kind.__mro__ if base.__module__.startswith("islands")):
        names |= {*inspect.get_annotations(base)}
        names |= {name for name, value in vars(base).items() if isinstance(value, int | str)}
        for targets in re.findall(r"^ +(self\.[^=\n(]*) = ", inspect.getsource(base), re.M):
            names |= {*re.findall(r"self\.(\w+)", targets)}
    if kind in ESTIMATORS:  # the constructor's are described as its parameters
        names -= kind().get_params().keys()
    return {name for name in names - INTERNAL if not name.startswith("_")}


def with_examples():
    for value in (islands, *CLASSES, *FUNCTIONS):
        if ">>>" in (text := value.__doc__ or ""):
            yield pytest.param(
                value, id=name_of(value), marks=[pytest.mark.ray] * ("Client(" in text)
            )


@pytest.mark.parametrize("value", list(with_examples()))
def test_the_examples_are_true(value):
    examples = doctest.DocTestParser().get_doctest(value.__doc__, {}, name_of(value), None, 0)
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(examples, out=report.append)
    assert outcome.attempted
    assert not outcome.failed, "".join(report)


@pytest.mark.parametrize("value", [*CLASSES, *FUNCTIONS], ids=name_of)
def test_a_docstring_opens_with_a_sentence(value):
    paragraphs, _ = parse(value.__doc__)
    assert paragraphs
    assert paragraphs[0].endswith(".")


@pytest.mark.parametrize("function", FUNCTIONS, ids=name_of)
def test_a_function_describes_exactly_its_parameters(function):
    assert described(function, "Parameters") == [each.name for each in parameters(function)]


@pytest.mark.parametrize("kind", CLASSES, ids=name_of)
def test_a_class_describes_its_fields_and_its_constructor(kind):
    shared = described(kind.__init__, "Attributes")
    assert fields_of(kind) <= {*described(kind, "Attributes"), *shared}
    generated = hasattr(kind, "__dataclass_fields__") and kind not in ESTIMATORS
    if inspect.isfunction(kind.__init__) and not generated and kind not in NEVER_CALLED:
        names = described(kind, "Parameters") or described(kind.__init__, "Parameters")
        assert names == [each.name for each in parameters(kind.__init__)]


def test_fields_are_found_however_they_are_defined():
    assert fields_of(islands.Result) == islands.Result.__dataclass_fields__.keys()
    assert fields_of(islands.Ensemble) >= {"members", "dendrogram", "rule", "resampled"}
    assert fields_of(reference.Posterior) == {"exact", "intervals"}
    assert {"classes_", "model_"} <= fields_of(reference.sklearn.BayesianNetworkClassifier)


def test_the_reference_does_not_repeat_the_settings_for_each_call():
    python = reference.page().partition("\n## Python\n")[2]
    assert "on_progress=None, progress=True, **settings)`" in python
    assert "Other Parameters" not in python
    assert "migration_interval" not in python

"""Write docs/reference.md from the commands, the settings and the public names."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

import islands
from driver.cli import islands as program
from driver.setting_flags import flags_by_section
from islands import sklearn
from islands.causal.answer import Effect, Wording
from islands.causal.overlap import Overlap
from islands.causal.robustness import Robustness
from islands.drawing.picture import Picture
from islands.graphs.distances import Comparison, PagComparison
from islands.inspection import Inspection
from islands.networks.ensemble import Dendrogram
from islands.networks.pag import EdgeConfidence, Pag
from islands.networks.posteriors import ContinuousPosterior, JointState, Posterior
from islands.networks.voting import BayesRule
from islands.result.contents import ArcStrength, Confidence, Cpdag, ListedOptimum, Tally
from islands.search.progress import HistoryRow, IslandProgress
from islands.stats.intervals import Interval
from islands.tables.columns import Note
from islands.tables.handling import Handling
from islands.validation import Validation

PAGE = Path(__file__).parents[1] / "docs/reference.md"
RETURNED_TYPES = (
    *(EdgeConfidence, Pag, PagComparison),
    *(ArcStrength, BayesRule, Comparison, Confidence, Cpdag, Dendrogram, Effect, HistoryRow),
    *(Inspection, IslandProgress, JointState, ListedOptimum, Note, Posterior, ContinuousPosterior),
    *(Interval, Overlap, Picture, Robustness, Tally, Validation, Handling, Wording),
)
ESTIMATORS = tuple(getattr(sklearn, name) for name in sklearn.__all__)
_INTRODUCTION = """\
# Reference

`scripts/reference.py` writes this page. Defaults are in brackets.

## Commands

Results go to standard output, and progress and notices to standard error. Every command takes
`--quiet` and `--help`. The exit status is 2 for a mistake in the input, 1 for a failed job or
write, and 130 after Ctrl-C.
"""
_SETTINGS = """\
## Settings

`learn`, `submit` and `validate` take them all. `inspect`, `score`, `fit`, `predict` and `evaluate`
take those that apply. In Python and in a `--config` file, `--max-parents 3` is `max_parents = 3`,
and `--tier` is `tiers`. The advanced ones, which come last, serve the papers' methods and the
engine, and few people need them.
"""
_PYTHON = """\
`**settings` stands for keywords, which `help()` lists for each call and [Settings](#settings)
describes. `help()` also has examples. A label is a name or a state: a string, number or boolean.
"""
_RETURNED = """\
## Returned types

The calls above return these, and you need not import them. All but the two posteriors,
`JointState`, `IslandProgress` and `Picture` are named tuples.
"""
_ESTIMATORS = """\
## scikit-learn estimators

All are in `islands.sklearn`, and take these parameters. Only the classifier has `structure`.
`fit` sets the attributes, whose names end in an underscore.
"""


class Entry(NamedTuple):
    """One item in a section of a docstring, such as a parameter or an exception."""

    name: str
    kind: str  # the type that follows " : ", if any
    text: str


def page() -> str:
    return "\n".join([_INTRODUCTION, *_commands(), _SETTINGS, *_settings(), *_python()])


def _commands() -> Iterator[str]:
    shared = {flag.name for flags in flags_by_section("learn").values() for flag in flags}
    for name, command in program.commands.items():
        context = click.Context(command)
        yield f"### `{' '.join(['islands', name, *command.collect_usage_pieces(context)[1:]])}`\n"
        yield inspect.cleandoc(command.help or "") + "\n"
        added = [flag for flag in command.get_params(context) if flag.name not in shared]
        own = dict.fromkeys([*command.params, *added])
        yield from _flags(flag for flag in own if not {"--quiet", "--help"} & {*flag.opts})


def _settings() -> Iterator[str]:
    for title, flags in flags_by_section("learn").items():
        yield f"### {title}\n"
        yield from _flags(flags)


def _flags(flags: Iterable[click.Parameter]) -> Iterator[str]:
    context = click.Context(program)
    if records := [f.get_help_record(context) for f in flags if isinstance(f, click.Option)]:
        yield from (f"- `{usage}`: {text}" for usage, text in records)
        yield ""


def parse(docstring: str | None) -> tuple[list[str], dict[str, list[Entry]]]:
    """Split a NumPy-style docstring into its opening paragraphs and its sections, by title."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}$", inspect.cleandoc(docstring or ""), flags=re.M)
    sections = {
        title: [
            Entry(name, kind, " ".join(text.split()))
            for name, kind, text in re.findall(r"^(\S.*?)(?: : (.*))?$((?:\n .*)*)", body, re.M)
        ]
        for title, body in zip(rest[::2], rest[1::2], strict=True)
    }
    return [" ".join(text.split()) for text in opening.split("\n\n") if text.strip()], sections


def members(kind: type) -> dict[str, Any]:
    """The public methods and properties of a class, without those of other libraries' bases."""
    found = {}
    for name, member in inspect.getmembers(kind):
        function = member.fget if isinstance(member, property) else member
        is_function = inspect.isfunction(function) or inspect.ismethod(function)
        if is_function and function.__module__.startswith("islands") and not name.startswith("_"):
            found[name] = member
    return found


def parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """A function's parameters as its source has them, with `**settings` not spelt out."""
    code = function.__code__
    written = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    own = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name in written and name != "self"
    ]
    if code.co_flags & inspect.CO_VARKEYWORDS:
        own.append(inspect.Parameter("settings", inspect.Parameter.VAR_KEYWORD))
    return own


def _python() -> Iterator[str]:
    yield from ("## Python\n", _PYTHON, "### Terms\n")
    yield from (f"- **{term.name}**: {term.text}" for term in parse(islands.__doc__)[1]["Terms"])
    yield ""
    described: dict[object, str] = {}
    # Network comes before Ensemble, so that the methods that they share are described under it.
    order = sorted(islands.__all__, key=lambda n: (n[0].isupper(), "Error" in n, n == "Ensemble"))
    for name in order:
        yield from _describe(f"islands.{name}", getattr(islands, name), described)
    yield _RETURNED
    for kind in RETURNED_TYPES:
        yield from _describe(kind.__name__, kind, described)
    yield _ESTIMATORS
    yield from (*_lists(parse(ESTIMATORS[0].__init__.__doc__)[1]), "")
    for kind in ESTIMATORS:
        yield from _describe(f"islands.sklearn.{kind.__name__}", kind, described)


def _describe(title: str, value: Any, described: dict[object, str]) -> Iterator[str]:
    """Describe a function or a class. `described` has the class of each member shown so far."""
    paragraphs, sections = parse(value.__doc__)
    is_class = inspect.isclass(value)
    is_called = "Parameters" in sections or value in ESTIMATORS
    arguments = _arguments(value.__init__ if is_class else value) if is_called else ""
    yield f"### `{title}{arguments}`\n"
    yield from (f"{paragraph}\n" for paragraph in paragraphs)
    if lists := list(_lists(sections)):
        yield from (*lists, "")
    shown = members(value) if is_class else {}
    if shared := {name: described[member] for name, member in shown.items() if member in described}:
        names = ", ".join(f"`{name}`" for name in shared)
        yield f"These are as for `{next(iter(shared.values()))}`: {names}.\n"
    for name, member in shown.items():
        if name not in shared:
            described[member] = value.__name__
            paragraphs, sections = parse(member.__doc__)
            arguments = _arguments(member) if callable(member) else ""
            yield f"**`{value.__name__}.{name}{arguments}`** {' '.join(paragraphs)}\n"
            if lists := list(_lists(sections)):
                yield from (*lists, "")


def _lists(sections: dict[str, list[Entry]]) -> Iterator[str]:
    """Leaves out the examples, and the "Other Parameters" that the Settings section covers."""
    for entry in (*sections.get("Parameters", ()), *sections.get("Attributes", ())):
        yield f"- `{entry.name}`{f' ({entry.kind})' if entry.kind else ''}: {entry.text}"
    for title in ("Returns", "Raises"):
        yield from (f"- *{title}* {entry.name}: {entry.text}" for entry in sections.get(title, ()))


def _arguments(function: Callable[..., Any]) -> str:
    return str(inspect.Signature(parameters(function)))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

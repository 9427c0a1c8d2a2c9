"""Names that other tools accept. Each change is logged."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from islands.errors import logger
from islands.networks.node import FittedNode
from islands.tables import Label, Variable

_KEYWORD = re.compile(
    "class|continuous|data|decision|default|discrete|label|net|network|node|potential|probability"
    "|property|states|table|type|utility|variable"
)
_SPELLINGS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "_plus", "-": "_minus_"}
IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
_NAME = rf"(?!(?:{_KEYWORD.pattern})\Z){IDENTIFIER}"


def portable_nodes(
    nodes: Sequence[FittedNode], name: str = _NAME, state: str = rf"{_NAME}|0|[1-9][0-9]{{0,8}}"
) -> Iterator[FittedNode]:
    """The nodes, with a new name for each variable and state that does not fit its pattern."""
    names = portable_names(nodes, name)
    for variable, parents, conditional, _ in nodes:
        states = _renaming(variable.states, f"States of {variable.name!r}", re.compile(state))
        renamed = Variable(names[variable.name], tuple(states.values()))
        yield FittedNode(renamed, [names[parent] for parent in parents], conditional)
    note_lost_cuts(nodes)


def portable_names(nodes: Sequence[FittedNode], pattern: str) -> dict[Label, str]:
    return _renaming((node.variable.name for node in nodes), "Variables", re.compile(pattern))


def note_lost_cuts(nodes: Sequence[FittedNode]) -> None:
    if any(variable.cuts for variable, *_ in nodes):
        logger.warning("This format keeps bins by name only. The native JSON keeps their cuts.")


def _renaming(labels: Iterable[Label], what: str, pattern: re.Pattern[str]) -> dict[Label, str]:
    texts = {label: str(label) for label in labels}
    taken = set(filter(pattern.fullmatch, texts.values()))
    changed = {label: text for label, text in texts.items() if text not in taken}
    for label, text in changed.items():
        spelt = re.sub(r"[<>]=?|\+|(?<![\w])-", lambda sign: _SPELLINGS[sign[0]], text)
        letters = unicodedata.normalize("NFKD", spelt).encode("ascii", "ignore").decode()
        stem = re.sub(r"[\W_]+", "_", letters).strip("_")
        stem = stem if stem[:1].isalpha() and not _KEYWORD.fullmatch(stem) else f"x_{stem}"
        name, number = stem, 1
        while name in taken:
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name)
        texts[label] = name
    if changed:
        pairs = ", ".join(f"{label!r} as {texts[label]}" for label in changed)
        logger.warning("%s are renamed for this format: %s.", what, pairs)
    return texts

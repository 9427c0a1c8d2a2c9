"""What BIF and NET share: parsing with line numbers, and names that every tool accepts."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from islands.errors import InputError
from islands.networks.node import FittedNode
from islands.tables.columns import Label
from islands.tables.variable import Variable

# A whole run of numbers is one token, which keeps files of megabytes quick.
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_KEYWORD = re.compile(
    "class|continuous|data|decision|default|discrete|label|net|network|node|potential|probability"
    "|property|states|table|type|utility|variable"
)
_SPELLINGS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "+": "_plus", "-": "_minus_"}

logger = logging.getLogger(__name__)


@cache
def _parser(grammar: str) -> Any:
    import lark  # slow to import, and a search does not need it

    return lark.Lark(grammar, parser="lalr", propagate_positions=True)


def parse(grammar: str, text: str) -> Any:
    from lark import UnexpectedInput

    try:
        return _parser(grammar).parse(text)
    except UnexpectedInput as error:
        line = text.split("\n")[error.line - 1].strip()
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        problem = "the file ends too soon, after" if ended else "cannot make sense of"
        raise InputError(f"Line {error.line}: {problem} {line[:60]!r}.") from None


@contextmanager
def at_line(tree: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        text = str(error)
        raise InputError(
            text if text.startswith("Line ") else f"Line {tree.meta.line}: {text}"
        ) from None


def numbers_in(tokens: Iterable[str]) -> list[float]:
    return [float(number) for token in tokens for number in token.replace(",", " ").split()]


def unquoted(token: str) -> str:
    return token[1:-1].replace('\\"', '"') if token.startswith('"') else str(token)


def portable_nodes(nodes: Sequence[FittedNode]) -> Iterator[FittedNode]:
    """The nodes under names made of ASCII letters, digits and `_`. Every change is logged."""
    names = _renaming((variable.name for variable, _, _ in nodes), "Variables", may_be_number=False)
    for variable, parents, table in nodes:
        states = _renaming(variable.states, f"States of {variable.name!r}", may_be_number=True)
        renamed = Variable(names[variable.name], tuple(states.values()))
        yield FittedNode(renamed, [names[parent] for parent in parents], table)
    note_lost_cuts(nodes)


def note_lost_cuts(nodes: Sequence[FittedNode]) -> None:
    if any(variable.cuts for variable, _, _ in nodes):
        logger.warning("This format keeps bins by name only. The native JSON keeps their cuts.")


def _renaming(labels: Iterable[Label], what: str, may_be_number: bool) -> dict[Label, str]:
    pattern = re.compile(r"[A-Za-z_]\w*" + (r"|0|[1-9]\d{0,8}" if may_be_number else ""), re.ASCII)
    texts = {label: str(label) for label in labels}
    taken = {
        text for text in texts.values() if pattern.fullmatch(text) and not _KEYWORD.fullmatch(text)
    }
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

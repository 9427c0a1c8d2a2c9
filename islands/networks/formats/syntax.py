"""What the formats that have a grammar share: parsing with line numbers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from islands.errors import InputError
from islands.tables import Names, Variable

# A whole run of numbers is one token, which keeps files of megabytes quick.
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@cache
def parser_for(grammar: str) -> Any:
    import lark  # slow to import, and a search does not need it

    return lark.Lark(grammar, parser="lalr", propagate_positions=True)


def parse(grammar: str, text: str) -> Any:
    from lark import UnexpectedInput

    try:
        return parser_for(grammar).parse(text)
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


def declared(
    variables: dict[str, Variable], names: Sequence[str], where: str, what: str = "variable"
) -> list[Variable]:
    if all(name in variables for name in names):
        return [variables[name] for name in names]
    known = Names(variables, f"There is no {what}")
    return [variables[known.texts[known.index(name, where)]] for name in names]

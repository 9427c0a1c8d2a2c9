"""What DOT and dagitty's text share, since the one grew out of the other."""

import re
from collections.abc import Iterable
from typing import Any

from islands.errors import InputError
from islands.networks.formats.syntax import parser_for

QUOTED = r'"(?:[^"\\]|\\[\s\S])*"'
COMMENT = r"\/\/[^\n]*|#[^\n]*|\/\*[\s\S]*?\*\/"
# A minus may start a word only after a gap. Otherwise a-1 would pass for two names.
SHARED_RULES = rf"""
name: WORD | STRING ("+" STRING)*

WORD: /(?:(?<![\w.])-(?=[\d.]))?(?:[\w.]|[^\x00-\x7f\s])+/
STRING: /{QUOTED}/
%ignore /[\s;]+|{COMMENT}/
"""
_HEADER = re.compile(
    rf"(?>\s+|{COMMENT})*(?:strict\s+)?((?:di)?graph|p?dag|mag|pag)\b"
    rf"(?>\s+|{COMMENT}|{QUOTED}|[\w.]+)*\{{",
    re.IGNORECASE,
)
Attributes = dict[str, str]


class GrammarError(InputError):
    """The text is not in the language that it was parsed as."""


def kind_of_graph(text: str) -> str | None:
    """The word before its first brace, such as digraph or dag. None if it does not start so."""
    header = _HEADER.match(text)
    return header[1].lower() if header else None


def parse(grammar: str, text: str) -> Any:
    """A whole graph is often on one line, so an error names the very sign that is out of place."""
    from lark import UnexpectedInput

    try:
        return parser_for(grammar).parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise GrammarError("Its braces or edges are incomplete.") from None
        found = text[error.pos_in_stream or 0] if token is None else str(token)
        expected = getattr(error, "expected", ())
        if "WORD" in expected and "RBRACE" not in expected:
            problem = "where a name should be"
        elif "$END" in expected or "<END-OF-FILE>" in expected:
            problem = "after the graph's end. A file must hold one graph"
        else:
            problem = "out of place. A name with such a sign needs double quotes"
        raise GrammarError(f"Line {error.line} has {found[:60]!r} {problem}.") from None


def quoted(name: object) -> str:
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def text_in(name: Any) -> str:
    """Of a parsed `name`, whose quoted pieces may be joined by + and continued over lines."""
    return "".join(map(_unquoted, name.children))


def _unquoted(token: str) -> str:
    if token.startswith("<"):  # DOT's quotes for HTML
        return token[1:-1]
    if not token.startswith('"'):
        return str(token)
    return re.sub(r'\\(["\\])|\\\r?\n', lambda escape: escape[1] or "", token[1:-1])


def attributes_in(trees: Iterable[Any]) -> Attributes:
    """Of parsed `attribute`s. One that is given no value has the value 1, as in dagitty."""
    found = {}
    for attribute in trees:
        key, *value = map(text_in, attribute.children)
        found[key] = value[0] if value else "1"
    return found

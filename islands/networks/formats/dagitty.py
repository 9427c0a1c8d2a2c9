"""The text of dagitty (Textor and others 2016): a graph that may have hidden causes."""

import re
from collections import deque
from itertools import product

from islands.errors import InputError
from islands.graphs.named import NamedGraph, with_marks

_MARKS = {"<->": "<->", "->": "-->", "<-": "<--", "--": "---"}
_MARKS |= {"@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o"}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_EDGES = "|".join(sorted(_MARKS, key=len, reverse=True))
_TOKEN = re.compile(rf'{_QUOTED}|\[(?:{_QUOTED}|[^]"])*\]|{_EDGES}|[\w.]+|[^\s;,]')
_GRAPH = re.compile(r"\s*(?:strict\s+)?(dag|mag|pag|pdag|digraph)\b[^{]*\{(.*)\}\s*", re.S)


def write(graph: NamedGraph) -> str:
    ours = {mark: own for own, mark in _MARKS.items()}
    edges = (f"{quoted(a)} {ours[mark]} {quoted(b)}" for a, mark, b in graph.edges())
    kind = "dag" if graph.marked is None else "pag"
    return "\n".join([f"{kind} {{", *map(quoted, graph.variables), *edges, "}", ""])


def read(text: str) -> NamedGraph | None:
    """None for other text. It is also written as DOT, which has no edge with two arrows."""
    if not (whole := _GRAPH.fullmatch(text)):
        return None
    kind, tokens = whole[1], deque([*_TOKEN.findall(whole[2]), "}"])
    if kind == "digraph" and "<->" not in tokens and "latent" not in _flags(" ".join(tokens)):
        return None
    names, latent, edges = dict[str, None](), list[str](), list[tuple[str, str, str]]()

    def some() -> list[str]:
        """One name, or all those in a pair of braces."""
        if (token := tokens.popleft()) == "{":
            return statements()
        if not re.match(r'["\w.]', token) or token == '"':
            raise InputError(f"It has {token!r} where a name should be.")
        names[name := re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token] = None
        if tokens and tokens[0][0] == "[":
            if "selected" in (flags := _flags(tokens.popleft())):
                raise InputError(f"{name!r} stands for selection bias, which is not modelled.")
            latent.extend([name] * bool(flags & {"latent", "unobserved"}))
        return [name]

    def statements() -> list[str]:
        met: list[str] = []
        while tokens[0] != "}":
            if tokens[1] == "=" or (tokens[0] in ("graph", "node", "edge") and tokens[1][0] == "["):
                for _ in range(2 + (tokens[1] == "=")):  # it is about the picture
                    tokens.popleft()
                continue
            met += (starts := some())
            while tokens[0] in _MARKS:
                mark, ends = _MARKS[tokens.popleft()], some()
                edges.extend((a, mark, b) for a, b in product(starts, ends))
                met += (starts := ends)
        tokens.popleft()
        return met

    try:
        statements()
    except (IndexError, RecursionError):
        raise InputError("Its braces or edges are incomplete.") from None
    if tokens:
        raise InputError("It must hold one graph.")
    return with_marks(edges, list(names), latent, is_pag=kind in ("mag", "pag"))


def quoted(name: object) -> str:
    """As in DOT."""
    return '"' + str(name).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _flags(text: str) -> set[str]:
    """The words in its lists of attributes that are given no value."""
    lists = re.findall(r"\[([^]]*)\]", re.sub(_QUOTED, "", text))
    return {word.strip() for each in lists for word in re.split("[,;]", each)}

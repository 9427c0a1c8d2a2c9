"""Which source files a compiled kernel depends on.

numba notices an edit only to the file that holds the kernel. It would go on running old code after
an edit to a helper or a constant in another file, and after an upgrade of this package.
"""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_OURS = Path(__file__).parent


@cache
def sources_digest(module: str) -> str:
    """A hash of the module, of all that it imports from its own package, and of all of `scoring`.

    The last is because a kernel runs the code of a kind of table without importing it.
    """
    package, found, waiting = module.partition(".")[0], dict[str, Path](), [module]
    while waiting and package != _OURS.name:
        name = waiting.pop()
        if name not in found and (path := _path_of(name, package)):
            found[name] = path
            waiting += _imports(name, path)
    hashes = sorted(map(_hash, found.values()))
    return hashlib.sha256(b"".join([*hashes, *_our_hashes()])).hexdigest()[:12]


@cache
def _our_hashes() -> list[bytes]:
    return sorted(map(_hash, _OURS.rglob("*.py")))


@cache
def _path_of(name: str, package: str) -> Path | None:
    """None for a name that is outside the package, or is not a module."""
    top, *rest = name.split(".")
    if top != package:
        return None
    own = Path(sys.modules[top].__file__ or "")
    if not rest:
        return own
    outer = _path_of(name.rpartition(".")[0], package)
    if not outer or outer.stem != "__init__":  # most names are of what a module holds
        return None
    stem = outer.parent / rest[-1]
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


@cache
def _imports(name: str, path: Path) -> tuple[str, ...]:
    """Every dotted name that might be a module. A pattern is ten times quicker than parsing."""
    package = name if path.stem == "__init__" else name.rpartition(".")[0]

    def names() -> Iterator[str]:
        for source, listed in _IMPORT.findall(path.read_text("utf-8")):
            source = source and importlib.util.resolve_name(source, package)
            yield source
            yield from (f"{source}.{word}".lstrip(".") for word in re.findall(r"\w[\w.]*", listed))

    return tuple(names())


@cache
def _hash(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()

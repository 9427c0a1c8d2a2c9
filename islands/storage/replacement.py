"""Replace several files of a folder as one, though no store can move two files at once.

The new files are first written in `.incoming/`, and then a plan that lists them. Until the plan
exists, the folder holds the old files, untouched. From then on it holds the new ones: a reader
follows the plan to any that have not yet been moved, and the next writer finishes the moving.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from islands.errors import InputError, ReadError, StorageError
from islands.storage.folder import Folder
from islands.storage.retries import retried

_INCOMING, _PLAN = ".incoming", "plan.json"
_READINGS = 5


class Replacement(NamedTuple):
    """Names are paths within the folder, in the order in which they are dealt with."""

    deletions: list[str]
    moves: dict[str, str]  # for each new file, where it waits


def replace_files(folder: Folder, files: Mapping[str, bytes], besides: Replacement) -> None:
    """Write `files`, and carry out `besides` with them."""
    finish_replacing(folder)
    incoming = folder / _INCOMING
    plan = besides._replace(moves=besides.moves | {name: f"{_INCOMING}/{name}" for name in files})
    try:
        for name, content in files.items():
            incoming.write(name, content)
        incoming.write(_PLAN, json.dumps(plan._asdict()).encode())
    except StorageError:
        with suppress(StorageError):  # a full disk gets its room back
            _clear(incoming)
        raise
    finish_replacing(folder)


def finish_replacing(folder: Folder) -> None:
    """All the old files go before any new one comes, so other programs never see a mixture."""
    if plan := unfinished_plan(folder):
        waiting = {name: source for name, source in plan.moves.items() if folder.has(source)}
        for name in plan.deletions:
            if name in waiting or name not in plan.moves:
                folder.delete(name)
        for name, source in waiting.items():
            folder.move(source, name)
        _clear(folder / _INCOMING)


def unfinished_plan(folder: Folder) -> Replacement | None:
    if not folder.has(name := f"{_INCOMING}/{_PLAN}"):
        return None
    content = folder.read(name)
    with suppress(AttributeError, TypeError, ValueError):
        plan = Replacement(**json.loads(content))
        if not any(".." in path for path in (*plan.deletions, *plan.moves, *plan.moves.values())):
            return plan
    raise InputError(f"{name} in {folder} is damaged.")


def read_files(folder: Folder, names: Sequence[str]) -> dict[str, bytes]:
    """Those of `names` that the folder holds, even while another process replaces them.

    The first name must be that of a file which every replacement changes, deletes first and moves
    last. If it is the same afterwards, the others belong with it.
    """

    def read_whole() -> dict[str, bytes]:
        files = _read(folder, names)
        if files.get(names[0]) != _read(folder, names[:1]).get(names[0]):
            raise ReadError(f"The files in {folder} keep changing.")
        return files

    # A file that has just moved is worth another try. An outage has had its own.
    return retried(read_whole, lambda e: isinstance(e, ReadError) and not e.may_pass, _READINGS)


def _read(folder: Folder, names: Iterable[str]) -> dict[str, bytes]:
    if not (plan := unfinished_plan(folder)):
        present = folder.names()
        return {name: folder.read(name) for name in names if name in present}
    sources = {name: plan.moves[name] for name in names if name in plan.moves}
    return {name: folder.read(s if folder.has(s) else name) for name, s in sources.items()}


def _clear(incoming: Folder) -> None:
    incoming.delete(_PLAN)
    incoming.delete_all()

"""Run an experiment's searches, keeping each outcome as it comes so that none is run twice."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from driver.display import status_line
from islands.api import host_at
from islands.errors import InputError, SaveError, logger
from islands.runs.tasks import Task
from islands.search.findings import Findings
from islands.storage.folder import write_file

Key = tuple[Any, ...]
Measures = dict[str, Any]
FORMAT_VERSION = 1


class Experiment(Protocol):
    name: str
    seed: int

    def keys(self) -> list[Key]: ...

    def task(self, key: Key) -> Task: ...

    def measure(self, key: Key, found: Findings) -> Measures: ...

    def files(self, measured: dict[Key, Measures]) -> dict[str, str]:
        """The files to write at the end, by name. `report.md` must be among them."""


def run_experiment(experiment: Experiment, out: str, address: str | None) -> str:
    """Run the searches that `out` has no record of, write the files, and return the report."""
    journal, keys = Path(out, "runs.jsonl"), experiment.keys()
    heading: Measures = {"format_version": FORMAT_VERSION, "experiment": experiment.name}
    heading["seed"] = experiment.seed
    measured = _reopen(journal, heading)
    left = [key for key in keys if key not in measured]
    if len(left) < len(keys):
        logger.info("%d of %d runs are in %s already.", len(keys) - len(left), len(keys), journal)
    with host_at(address) as host, status_line() as line:
        for done, (key, found) in enumerate(host.search_all(map(experiment.task, left)), 1):
            measured[key] = experiment.measure(key, found)
            try:
                with journal.open("a", encoding="utf-8", newline="") as file:
                    file.write(json.dumps([key, measured[key]]) + "\n")
            except OSError as error:
                raise SaveError(f"Cannot write {journal}: {error.strerror}.") from None
            line.show(f"run {len(keys) - len(left) + done:,} of {len(keys):,}", done == len(left))
    files = experiment.files({key: measured[key] for key in keys})
    for name, text in files.items():
        write_file(Path(out, name), text.encode())
    return files["report.md"]


def beside(ours: str, published: object) -> str:
    return f"{ours} ({published})" if published else ours


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield ""
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(map(str, cells))} |"
    yield ""


def _reopen(journal: Path, heading: Measures) -> dict[Key, Measures]:
    """The runs so far. A last line that was cut short is dropped."""
    others = [*journal.parent.glob("report.md"), *journal.parent.glob("*.csv")]
    if others and not journal.exists():
        raise InputError(
            f"{others[0]} is not an experiment's, and might be replaced. Choose another folder."
        )
    lines = journal.read_bytes().split(b"\n")[:-1] if journal.is_file() else []
    try:
        first, *runs = map(json.loads, lines or [json.dumps(heading).encode()])
        measured = {tuple(key): measures for key, measures in runs}
    except (ValueError, TypeError):
        raise InputError(f"{journal} is damaged. Delete it, or choose another folder.") from None
    if first != heading:
        raise InputError(f"{journal.parent} holds another experiment or seed: {first}.")
    write_file(journal, b"\n".join([json.dumps(heading).encode(), *lines[1:], b""]))
    return measured

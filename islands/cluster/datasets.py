"""Tables that Ray's workers read. Only a sample of their rows, and totals, come to this process."""

from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any

import pyarrow as pa
import pyarrow.dataset
import ray

from islands.cluster import capacity
from islands.errors import InputError
from islands.tables.cells.sheet import EVERY_COLUMN
from islands.tables.read.batches import ArrowBatches, Batches, Scan, T, Work
from islands.tables.read.decoding import readably
from islands.tables.read.parts import Parts
from islands.tables.read.pieces import ArrowPiece

_PIECES_IN_A_TASK = 4


class DatasetBatches(Batches):
    """The blocks of a user's Ray Dataset."""

    def __init__(self, dataset: Any) -> None:
        super().__init__("the dataset")
        self._dataset = dataset.map_batches(copy, batch_size=None, batch_format="pyarrow")
        self._dataset.context.execution_options.preserve_order = True
        self._dataset.context.enable_progress_bars = False
        self.rows = dataset.count()

    def map(self, work: Work[T]) -> Iterator[T]:
        return _in_order(self._tasks(ray.put(work)))

    def _tasks(self, work: Any) -> Iterator[Any]:
        first = 0
        for bundle in self._dataset.iter_internal_ref_bundles():
            yield _on_blocks.remote(work, self.source, first, *bundle.block_refs)
            first += bundle.num_rows()


class ParquetOnRay(ArrowBatches):
    """The dataset that this process would scan. Each task scans a few of its groups of rows."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts, EVERY_COLUMN.choose)

    def map(self, work: Work[T]) -> Iterator[T]:
        for outputs in _in_order(self._tasks(ray.put(work))):
            yield from outputs

    def _tasks(self, work: Any) -> Iterator[Any]:
        whole, first = self.dataset, 0
        for groups, rows in self._shares():
            share = pyarrow.dataset.FileSystemDataset(
                groups, whole.schema, whole.format, whole.filesystem
            )
            yield _on_share.remote(work, self.scan, share, first)
            first += rows

    def _shares(self) -> Iterator[tuple[list[Any], int]]:
        """Some groups of rows, and the number of their rows."""
        groups, rows = [], 0
        for file in self.dataset.get_fragments():
            for group in file.row_groups:
                groups.append(file.subset(row_group_ids=[group.id]))
                rows += group.num_rows
                if rows >= _PIECES_IN_A_TASK * self.scan.rows_at_once:
                    yield groups, rows
                    groups, rows = [], 0
        yield groups, rows


def _in_order(tasks: Iterable[Any]) -> Iterator[Any]:
    """Their outputs. Only enough are under way at once to keep the cluster busy."""
    under_way, most = deque[Any](), 2 * int(capacity.all_cpus()) + 1
    for task in tasks:
        under_way.append(task)
        if len(under_way) > most:
            yield _output_of(under_way.popleft())
    yield from map(_output_of, under_way)


def _output_of(task: Any) -> Any:
    try:
        return ray.get(task)
    except InputError as error:  # Ray has wrapped it, with the worker's traceback as its message
        raise getattr(error, "cause", error) from None


@ray.remote
def _on_blocks(work: Work[T], source: str, first: int, *blocks: pa.Table) -> T:
    return work(ArrowPiece(source, pa.concat_tables(blocks, promote_options="permissive")), first)


@ray.remote
def _on_share(work: Work[T], scan: Scan, share: Any, first: int) -> list[T]:
    outputs = []
    with readably(scan.source):
        for piece in scan.pieces(share):
            outputs.append(work(piece, first))
            first += len(piece)
    return outputs

"""Tables that Ray Data reads. Only a sample of their rows, and totals, come to this process."""

import os
from collections import deque
from collections.abc import Iterator
from copy import copy
from typing import Any

import pyarrow as pa
import ray

from islands.cluster import capacity
from islands.storage.folder import Folder, without_secrets
from islands.tables.read.batches import Batches, T, Work
from islands.tables.read.parts import open_dataset
from islands.tables.read.pieces import ArrowPiece


class RayBatches(Batches):
    def __init__(self, dataset: Any, source: str = "the dataset") -> None:
        super().__init__(source)
        self._dataset = dataset.map_batches(copy, batch_size=None, batch_format="pyarrow")
        self._dataset.context.execution_options.preserve_order = True
        self._dataset.context.enable_progress_bars = False
        self.rows = dataset.count()

    @classmethod
    def of_parquet(cls, uri: str | os.PathLike[str]) -> "RayBatches":
        """With the parts in the order, and with the columns, that they have in process."""
        import ray.data  # slow to import

        location = str(uri)
        (found, names), (_, files) = open_dataset(location), Folder(location).for_arrow()
        dataset = ray.data.read_parquet(found.files, filesystem=files).select_columns(names)
        return cls(dataset, without_secrets(location))

    def map(self, work: Work[T]) -> Iterator[T]:
        first, under_way, shared = 0, deque[Any](), ray.put(work)
        most = 2 * int(capacity.all_cpus()) + 1
        for bundle in self._dataset.iter_internal_ref_bundles():
            under_way.append(_on_blocks.remote(shared, self.source, first, *bundle.block_refs))
            first += bundle.num_rows()
            if len(under_way) > most:
                yield ray.get(under_way.popleft())
        yield from map(ray.get, under_way)


@ray.remote
def _on_blocks(work: Work[T], source: str, first: int, *blocks: pa.Table) -> T:
    return work(ArrowPiece(source, pa.concat_tables(blocks, promote_options="permissive")), first)

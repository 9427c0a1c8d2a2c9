"""Choose who reads a table, without importing Ray if this process does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from islands.tables.read.parts import text_parts


@contextmanager
def read_on_ray(data: Any, address: str | None) -> Iterator[Any]:
    """The data as it is, unless it is a Ray Dataset, or Parquet at a URI for a cluster."""
    is_dataset = type(data).__module__.startswith("ray.data")
    remote = isinstance(data, str) and "://" in data and not data.startswith("file:")
    if not (is_dataset or (remote and address not in (None, "local") and not text_parts(data))):
        yield data
        return
    from islands.cluster.connection import connected
    from islands.cluster.datasets import RayBatches

    with connected(address):
        yield RayBatches(data) if is_dataset else RayBatches.of_parquet(data)

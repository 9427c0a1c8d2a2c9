"""Choose who reads a table, without importing Ray if this process does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from islands.tables.read.arrow_files import is_parquet
from islands.tables.read.parts import parts_at


@contextmanager
def read_on_ray(data: Any, address: str | None) -> Iterator[Any]:
    """The data as it is, unless it is a Ray Dataset, or Parquet at a URI for a cluster."""
    is_dataset = type(data).__module__.startswith("ray.data")
    is_remote = isinstance(data, str) and "://" in data and not data.startswith("file:")
    parts = parts_at(data) if is_remote and address not in (None, "local") else None
    if not (is_dataset or (parts and is_parquet(parts))):
        yield data
        return
    from islands.cluster.connection import connected
    from islands.cluster.datasets import DatasetBatches, ParquetOnRay

    with connected(address):
        yield ParquetOnRay(parts) if parts else DatasetBatches(data)

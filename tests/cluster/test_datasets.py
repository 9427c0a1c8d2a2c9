"""A cluster reads a table, and the network is the one that memory gives."""

from pathlib import Path

import numpy as np
import pytest
import ray.data

import islands
from islands.cluster.datasets import ParquetOnRay
from islands.tables.read.batches import ArrowBatches
from islands.tables.read.parts import parts_at
from tests.support import outcome, tall_frame, upload_parts
from tests.tables.random_tables import (
    MAX_ROWS,
    assert_same,
    parquet_partitions,
    parquet_parts,
    random_table,
    read,
)

pytestmark = pytest.mark.ray
FRAME = tall_frame()


@pytest.mark.parametrize("max_rows", [40_000, 10**6])
def test_workers_read_parts_from_a_bucket(client, s3, monkeypatch, max_rows):
    Path("parts").mkdir()
    for number, start in enumerate(range(0, len(FRAME), 13_000)):
        FRAME[start : start + 13_000].to_parquet(f"parts/{number}.parquet")
    uri, in_memory = (
        upload_parts(s3, "parts"),
        islands.learn(FRAME, max_rows=max_rows, address="none"),
    )
    monkeypatch.delattr(ArrowBatches, "_pieces")  # so that this process cannot read them
    result = client.submit(uri, max_rows=max_rows).result()
    assert outcome(result) == outcome(in_memory)
    assert result.data == uri


def test_a_dataset_is_a_table(client):
    dataset = ray.data.from_pandas([FRAME[:25_000], FRAME[25_000:]])
    results = (islands.learn(data, max_rows=40_000, address="none") for data in (dataset, FRAME))
    assert outcome(next(results)) == outcome(next(results))


@pytest.mark.parametrize("layout", [parquet_parts, parquet_partitions])
@pytest.mark.parametrize("seed", range(2))
def test_workers_read_the_table_that_this_process_does(client, s3, layout, seed):
    rng = np.random.default_rng(seed)
    frame = random_table(rng)
    uri = upload_parts(s3, layout(frame, rng))
    on_ray = ParquetOnRay(parts_at(uri))
    assert_same(read(on_ray), read(frame))
    assert_same(read(on_ray, max_rows=MAX_ROWS), read(frame))


def test_a_job_reads_parts_whatever_they_are_called(client, s3):
    Path("parts/site=a").mkdir(parents=True)
    Path("parts/site=__HIVE_DEFAULT_PARTITION__").mkdir()
    names = "site=a/part-0.parquet", "site=a/000000_0", "site=__HIVE_DEFAULT_PARTITION__/b.pq"
    for number, name in enumerate(names):
        FRAME[300 * number : 300 * number + 300].to_parquet(f"parts/{name}")
    result = client.submit(upload_parts(s3, "parts")).result()
    assert (result.rows, result.network.states["site"]) == (900, ["a"])

"""Ray Data reads a table on the cluster, and the network is the one that memory gives."""

from pathlib import Path

import pytest
import ray.data

import islands
from islands.tables.read.batches import ArrowBatches
from tests.support import outcome, tall_frame, upload_parts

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
    monkeypatch.delattr(ArrowBatches, "_piece")  # so that this process cannot read them
    result = client.submit(uri, max_rows=max_rows).result()
    assert outcome(result) == outcome(in_memory)
    assert result.data == uri


def test_a_dataset_is_a_table(client):
    dataset = ray.data.from_pandas([FRAME[:25_000], FRAME[25_000:]])
    results = (islands.learn(data, max_rows=40_000, address="none") for data in (dataset, FRAME))
    assert outcome(next(results)) == outcome(next(results))

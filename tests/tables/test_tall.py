"""Tables that are read in batches: from any source, they give what the same rows give in memory."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import islands
from islands.tables.read import batches, decoding, text
from tests.support import outcome, tall_frame, upload_parts

FRAME, FEW = tall_frame(), {"max_rows": 40_000, "address": "none"}


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "_CELLS_AT_ONCE", 50_000)
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 200_000)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 300_000)


def in_parts(suffix):
    Path("parts").mkdir()
    for number, start in enumerate(range(0, len(FRAME), 17_000)):
        part, name = FRAME[start : start + 17_000], f"parts/{number}{suffix}"
        part.to_parquet(name) if suffix == ".parquet" else part.to_csv(name, index=False)
    Path("parts/_SUCCESS").touch()
    return "parts"


def saved(name, **options):
    FRAME.to_parquet(name) if name.endswith("parquet") else FRAME.to_csv(
        name, index=False, **options
    )
    return name


SOURCES = {
    "an Arrow table": lambda: pa.Table.from_pandas(FRAME),
    "Parquet": lambda: saved("t.parquet"),
    "Parquet parts": lambda: in_parts(".parquet"),
    "CSV": lambda: saved("t.csv"),
    "packed CSV": lambda: saved("t.csv.gz"),
    "zipped CSV": lambda: saved("t.csv.zip"),
    "European CSV": lambda: saved("t.csv", sep=";", decimal=",", lineterminator="\r\n"),
    "CSV with a mark": lambda: saved("t.csv", encoding="utf-8-sig"),
    "CSV parts": lambda: in_parts(".csv.gz"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_network_of_the_frame(source):
    result, in_memory = (islands.learn(data, **FEW) for data in (SOURCES[source](), FRAME))
    assert outcome(result) == outcome(in_memory)
    assert result.network.to_dict() == in_memory.network.to_dict()
    assert "a seeded sample of" in result.notes[0].text


@pytest.mark.parametrize("max_rows", [40_000, 10**6])
@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_parts_in_a_bucket_give_it_too(s3, suffix, max_rows):
    uri = upload_parts(s3, in_parts(suffix)).replace("://", "://key:secret@")
    result = islands.learn(uri, out="run", **FEW | {"max_rows": max_rows})
    assert outcome(result) == outcome(islands.learn(FRAME, **FEW | {"max_rows": max_rows}))
    assert not any(b"secret" in path.read_bytes() for path in Path("run").rglob("*.*"))


def test_the_score_is_that_of_all_the_rows():
    """The weak arc is beyond the sample."""
    result, whole = islands.learn(FRAME, **FEW), islands.learn(FRAME, address="none")
    assert result.rows == whole.rows == len(FRAME)
    assert islands.compare(result.arcs, whole.arcs).cpdag_distance == 0
    assert any("weak" in arc for arc in result.arcs)
    assert not any("weak" in arc for arc in islands.learn(FRAME[:5000], address="none").arcs)
    scores = (
        islands.score(FRAME, whole.arcs, numbers="continuous", max_rows=n) for n in (40_000, 10**6)
    )
    assert next(scores) == pytest.approx(next(scores), abs=0.5)


def test_a_finished_run_resumes_and_answers_from_its_file():
    islands.learn(saved("t.parquet"), out="run", generations=5, **FEW)
    resumed = islands.resume("run", generations=30, address="none")
    assert outcome(resumed) == outcome(islands.learn(FRAME, generations=30, **FEW))
    assert islands.check("run").tested


def test_rows_with_gaps_are_left_out_and_said_and_those_with_extremes_stay():
    frame = FRAME.copy()
    frame.loc[::500, "a"], frame.loc[7::20_000, "b"] = np.nan, 1e9
    result = islands.learn(frame, **FEW)
    assert result.rows == len(frame) - 120
    assert "leaves out" in result.notes[0].text
    assert islands.compare(result.arcs, islands.learn(FRAME, **FEW).arcs).cpdag_distance == 0


def test_with_many_gaps_or_resamples_only_the_sample_is_used():
    gappy = FRAME.assign(a=FRAME.a.mask(FRAME.index % 10 == 0))
    for result in islands.learn(gappy, **FEW), islands.learn(FRAME, bootstrap=2, **FEW):
        assert result.notes[0].text.startswith(f"Only a seeded sample of {result.rows:,} of")


def test_a_discrete_table_keeps_all_the_rows_that_fit(alarm):
    frame = pd.concat([alarm.iloc[:, :12]] * (50_000 // len(alarm))).sample(frac=1, random_state=0)
    frame.to_csv("t.csv", index=False)
    assert outcome(islands.learn("t.csv", **FEW)) == outcome(islands.learn(frame, address="none"))


def test_subjects_are_noticed_in_the_sample_and_then_read_whole():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(5000, 3)).repeat(10, axis=0)
    frame = pd.DataFrame(levels + rng.normal(size=levels.shape), columns=list("abc"))
    result = islands.learn(frame.assign(patient=np.arange(5000).repeat(10)), **FEW)
    assert (result.config["subject"], result.rows, result.arcs) == ("patient", 50_000, [])


def test_parts_with_other_headers_are_refused():
    Path("parts").mkdir()
    Path("parts/1.csv").write_text("a,b\n1,2\n")
    Path("parts/2.csv.gz").write_bytes(gzip.compress(b"b,a\n1,2\n"))
    with pytest.raises(islands.InputError, match="in parts has another header"):
        islands.inspect("parts")

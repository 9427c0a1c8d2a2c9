"""A finished run holds no rows, wherever it ran. An unfinished one keeps them for its owner."""

import logging
import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.storage.packing import unpack
from tests.support import blanked, linear_frame, outcome, stop_at

ROWS = 331  # a length that nothing else has
RARE, LABELS = 9876.54321, {"v003": "zebra", "v004": "yak", "v005": "xerus"}
BRIEF = {"generations": 5, "islands": 2, "memory_mb": 4}
KINDS = {
    "binned": (0, {}),
    "binned with gaps": (0.1, {"ensemble": 2, "target": "v003"}),
    "continuous with gaps": (0.1, {"numbers": "continuous"}),
    "ranks": (0, {"numbers": "continuous", "transform": "rank"}),
    "bootstrap": (0.1, {"numbers": "continuous", "bootstrap": 2}),
    "prediction": (0.02, {"aim": "prediction", "ensemble": 2}),
    "baseline": (0.1, {"method": "gs", "generations": None, "islands": None}),
}


def planted(gaps):
    """Saved as rows.csv."""
    frame = linear_frame(3, 6, ROWS, discrete=0)
    for name in LABELS:
        frame[name] = np.where(frame[name] > frame[name].median(), "high", "low")
    frame = blanked(frame, gaps)
    frame.loc[100] = {"v000": RARE, "v001": 0.123456789, "v002": np.nan if gaps else 1.0, **LABELS}
    frame.to_csv("rows.csv", index=False)
    return frame


def leaves(value):
    if isinstance(value, bytes) and b"sha256" in value[:60]:
        value = unpack(value, "a packed part")
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [value, *(leaf for each in value for leaf in leaves(each))]
    return [value]


def rows_in(folder, frame):
    """The files that hold a measured value, the rare labels together, or a list of all the rows."""
    numbers = frame.select_dtypes("number").to_numpy()
    numbers = numbers[np.isfinite(numbers) & (numbers % 1 != 0)]
    texts = [f"{number!r}"[:9].encode() for number in numbers.tolist()]
    partial = frame.isna().any(axis=1)
    lengths = {ROWS, partial.sum(), (~partial).sum(), frame.isna().sum(axis=None).sum()} - {0}

    def tells(leaf):
        if not isinstance(leaf, np.ndarray | list | float):
            return False
        if isinstance(leaf, np.ndarray):
            floats = leaf.dtype == float and np.isin(leaf, numbers).any()
            log_of_each_row = (
                leaf.ndim == 1 and len(leaf) > 50 and leaf.dtype == float and (leaf < 0).all()
            )
            return floats or log_of_each_row or bool(lengths & {*leaf.shape})
        return isinstance(leaf, float) and leaf in numbers

    def holds(path):
        content = path.read_bytes()
        if path.suffix in (".msgpack", ".partial"):
            return any(map(tells, leaves(unpack(content, path.name))))
        together = any(b"zebra" + mark + b"yak" in content for mark in (b",", b", ", b'", "'))
        return together or any(text in content for text in texts)

    return [path.name for path in Path(folder).rglob("*") if path.is_file() and holds(path)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_finished_folder_holds_no_rows_and_goes_on_from_the_file(kind, caplog):
    gaps, settings = KINDS[kind]
    frame, settings = planted(gaps), BRIEF | settings
    with caplog.at_level(logging.INFO, "islands"):
        first = islands.learn("rows.csv", out="run", checkpoint_every=0, **settings)
    Path("run/log.txt").write_text(caplog.text)
    assert rows_in("run", frame) == []
    longer = {"generations": 30} if settings["generations"] else {}
    resumed, straight = islands.resume("run", **longer), islands.learn(frame, **settings | longer)
    assert (outcome(resumed), resumed.network) == (outcome(straight), straight.network)
    assert resumed.notes[:2] == first.notes[:2]
    assert rows_in("run", frame) == []


@pytest.mark.ray
def test_nor_does_a_finished_job_or_a_run_on_ray(monkeypatch):
    monkeypatch.setenv("ISLANDS_STORE", str(Path("store").absolute()))
    with islands.Client("local") as client:
        for gaps, settings in KINDS.values():
            frame, settings = planted(gaps), BRIEF | {"islands": 1} | settings
            job = client.submit("rows.csv", **settings)
            first = job.result()
            job.download("copy", overwrite=True)
            assert rows_in("store", frame) == rows_in("copy", frame) == []
        job.resume()
        assert (outcome(job.result()), rows_in("store", frame)) == (outcome(first), [])
        Path("rows.csv").unlink()
        with pytest.raises(islands.InputError, match=r"rows\.csv is not there.*data="):
            job.resume()
        with pytest.raises(islands.InputError, match="another table"):
            job.resume(data=frame[1:])
        job.resume(data=frame)
        assert outcome(job.result()) == outcome(first)
        islands.learn(frame, out="run", numbers="continuous", checkpoint_every=0, **BRIEF)
        assert islands.resume("run", data=frame, generations=9).ran_on == "ray"
        assert rows_in("run", frame) == rows_in("store", frame) == []


def test_moved_rows_are_asked_for_and_changed_ones_are_refused_by_name(cli):
    frame = planted(0.1)
    islands.learn("rows.csv", out="run", numbers="continuous", **BRIEF)
    shutil.move("rows.csv", "moved.csv")
    with pytest.raises(islands.InputError, match=r"rows\.csv is not there.*`data=`"):
        islands.resume("run")
    for other in frame[1:], frame.replace(RARE, 9876.5), frame.drop(columns="v001"):
        other.to_csv("other.csv", index=False)
        with pytest.raises(islands.InputError, match=r"other\.csv has changed"):
            islands.resume("run", data="other.csv")
    assert rows_in("run", frame) == []
    cli("resume", "run", "--data=moved.csv", "--generations=8")
    assert islands.resume("run", generations=9).data == str(Path("moved.csv").absolute())
    frame.replace("yak", "low").to_csv("moved.csv", index=False)
    with pytest.raises(islands.InputError, match=r"moved\.csv has changed"):
        islands.resume("run")


def test_a_frames_run_goes_on_from_a_file_that_the_frame_was_saved_as():
    frame = islands.load("asia").sample(300)  # whose states are not in a file's order
    frame = frame.assign(old=frame.index % 3 == 0, age=np.sqrt(frame.index))
    islands.learn(frame, out="run", numbers="continuous", **BRIEF)
    with pytest.raises(islands.InputError, match="not from a file"):
        islands.resume("run")
    frame.iloc[:, ::-1].to_csv("saved.csv")
    straight = islands.learn(frame, numbers="continuous", **BRIEF | {"generations": 9})
    assert outcome(islands.resume("run", data="saved.csv", generations=9)) == outcome(straight)


def test_an_unfinished_run_keeps_its_rows_for_its_owner_alone(caplog):
    def readable_by_others():
        paths = Path("run/resume").glob("*.msgpack")
        return {bool(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)) for path in paths}

    frame, before = planted(0.1), os.umask(0o022)
    try:
        islands.learn(frame, out="run", generations=10**6, on_progress=stop_at("", 1))
        assert "table.msgpack" in rows_in("run", frame)
        assert (readable_by_others(), "keeps its rows" in caplog.text) == ({False}, True)
        shutil.copy("run/resume/table.msgpack", "run/resume/.table.msgpack.partial")  # as by a kill
        islands.resume("run", generations=1)
    finally:
        os.umask(before)
    assert (rows_in("run", frame), readable_by_others()) == ([], {True})


def test_a_run_that_replaces_an_unfinished_one_leaves_the_rows_of_neither():
    frame = planted(0.1)
    islands.learn(frame, out="run", generations=10**6, on_progress=stop_at("", 1))
    islands.learn(frame, out="run", overwrite=True, **BRIEF)
    assert rows_in("run", frame) == []


def test_a_notice_of_an_odd_first_row_does_not_quote_it():
    frame = planted(0)
    pd.concat([frame[100:101], frame.drop(index=100)])[[*LABELS]].to_csv("rows.csv", index=False)
    result = islands.learn("rows.csv", out="run", **BRIEF)
    assert "unlike the rest" in str(result.notes[0])
    assert "zebra" not in str(result.notes[0])


@pytest.mark.parametrize("rows", [20, 200, 3000])
def test_a_curve_has_no_rows_value_and_still_makes_the_column_normal(rows):
    values = np.random.default_rng(rows).lognormal(size=rows)
    network = islands.fit(pd.DataFrame({"x": values}), [], continuous="x", transform="rank")
    [variable] = network.to_dict()["variables"]
    knots = np.reshape(variable["knots"], (2, -1))
    assert not np.isin(knots[0], values).any()
    assert knots[0, 0] < values.min() < values.max() < knots[0, -1]
    assert network.query("x")["50%"] == pytest.approx(np.median(values), rel=0.3)

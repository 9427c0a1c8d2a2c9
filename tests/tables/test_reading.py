import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.tables.reading import read_table

CLEAN = "pain,code\nNone,007\nMild,7\nNA,007\n"


def table_of(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(name)


def test_every_cell_is_a_label():
    table = table_of(CLEAN)
    assert table.names == ("code", "pain")
    assert table.states == (("007", "7"), ("Mild", "NA", "None"))
    assert table.codes.tolist() == [[0, 1, 0], [2, 0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("pain", '"pain"').replace("None", '"None"'),
        CLEAN.rstrip(),
    ],
)
def test_ordinary_variants_read_the_same(text):
    assert table_of(text).fingerprint() == table_of(CLEAN).fingerprint()


def test_gzip_parquet_and_frames_read_the_same():
    expected = table_of(CLEAN).fingerprint()
    frame = pd.read_csv("t.csv", dtype=str, keep_default_na=False)
    frame.to_parquet("t.parquet")
    assert table_of(gzip.compress(CLEAN.encode()), "t.csv.gz").fingerprint() == expected
    assert read_table("t.parquet").fingerprint() == read_table(frame).fingerprint() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n\n\n", "no rows"),
        ("a,b\n1,2\n3\n", "Row 3 .* has 1 cells, but the header has 2"),
        ("a,b\n1,2\n3,4,5\n", "Row 3 .* has 3 cells"),
        ("a,b\n1,2\n3, \n", "Column 'b' .* gap in data row 2"),
        ("a,b,a\n1,2,3\n", "Columns 1 and 3 .* both named 'a'"),
        (",b\n1,2\n", "Column 1 .* has no name"),
        ('a,b\n1,"2\n3,4\n', "Row 2 .* quote that never closes"),
        ("a,b\né,1\n".encode("latin-1"), "UTF-?8"),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8"),
        (",".join(map(str, range(10_001))) + "\n", "10,001 columns; the limit is 10,000"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_files_are_refused_with_the_place(content, message):
    with pytest.raises(islands.InputError, match=message):
        table_of(content)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet"])
def test_a_damaged_container_is_refused(name):
    with pytest.raises(islands.InputError, match=f"Cannot read {name}"):
        table_of(CLEAN, name)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_gaps_in_frames_are_named(gap):
    with pytest.raises(islands.InputError, match=r"Column 'a' .* gap in data row 2"):
        read_table(pd.DataFrame({"a": ["x", gap]}))


def test_the_dtype_does_not_change_the_score_or_the_frame():
    truth = pd.DataFrame(np.random.default_rng(0).random((50, 2)) < 0.3, columns=["a", "b"])
    scores = set()
    for dtype in (object, "string", "category", bool, "int8", "Int64"):
        frame = truth.astype(dtype)
        scores.add(islands.score(frame, [("a", "b")]))
        pd.testing.assert_frame_equal(frame, truth.astype(dtype))
    assert len(scores) == 1


def test_declared_categories_keep_their_order_and_unseen_states():
    column = pd.Categorical(["low", "low", "high"], ["low", "mid", "high"])
    assert read_table(pd.DataFrame({"a": column})).states == (("low", "mid", "high"),)


def test_three_hundred_states_do_not_wrap():
    assert read_table(pd.DataFrame({"a": range(300)})).codes[0].tolist() == list(range(300))

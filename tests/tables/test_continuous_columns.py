"""Which columns are continuous, and that their quick reading changes no number."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.errors import InputError
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings

VALUES = np.random.default_rng(0).normal(0, 900, 60).round(2)


def read(data, **settings):
    return prepared_table(data, TableSettings.check({"numbers": "continuous", **settings}))


def saved(cells, **others):
    pd.DataFrame({"x": cells, "y": "k", **others}).to_csv("t.csv", sep=";", index=False)
    return "t.csv"


@pytest.mark.parametrize(
    "write",
    [
        "{}".format,
        " {} ".format,
        "{:+.8E}".format,
        "{:,.2f}".format,
        lambda x: f"{x}".replace(".", ","),
        lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")),
        lambda x: f"{x}".replace("-", "\u2212"),
    ],
)
@pytest.mark.parametrize("gap", ["", "NA", " n/a", "#DIV/0!", "-999", "unsure"])
def test_numbers_as_users_write_them(write, gap):
    table = read(saved([*map(write, VALUES), gap]), na=["-999", "unsure"])
    np.testing.assert_array_equal(table.codes[0], [*VALUES, np.nan])


def test_frames_and_parquet_give_the_same_numbers():
    frame = pd.DataFrame({"x": [*VALUES, None], "y": "k"})
    frame.to_parquet("t.parquet")
    for data in (frame, frame.convert_dtypes(), frame.astype(object), "t.parquet"):
        np.testing.assert_array_equal(read(data).codes[0], [*VALUES, np.nan])


def test_a_late_cell_that_is_no_plain_number_is_not_misread():
    comma = [f"{x}".replace(".", ",") for x in VALUES]
    assert read(saved([*comma, "1.234"])).codes[0, -1] == 1234
    for odd in ("007.5", "~0.1"):
        with pytest.raises(InputError, match=f"cannot be continuous: it holds '{odd}'"):
            read(saved([*VALUES, odd]), continuous=["x"])


def test_measurements_settle_another_columns_mark_and_totals_are_skipped():
    comma = [f"{x}".replace(".", ",") for x in VALUES]
    path = saved(comma, z=[f"1,{n}" for n in range(100, 160)])
    assert read(path).codes[2, 0] == 1.1
    Path(path).write_text("y;x;z\n" + "".join(f"k;{x};{x}\n" for x in VALUES) + "Total;1.5;2.5\n")
    assert read(path).row_count == 60


def test_which_columns_are_continuous():
    frame = pd.DataFrame({"a": VALUES, "b": VALUES, "few": [0.5, 1.5] * 30, "id": range(60)})

    def continuous(rows=60, **settings):
        states = islands.inspect(frame[:rows], **settings).states
        return [name for name, own in states.items() if not own]

    assert (continuous(), continuous(numbers="bins")) == (["a"], [])
    assert continuous(numbers="continuous") == continuous(8, numbers="continuous") == ["a", "b"]
    assert continuous(numbers="bins", continuous=["b", "few"]) == ["b", "few"]
    assert continuous(numbers="continuous", cuts={"a": [0]}, numeric=["id"]) == ["b", "id"]
    assert continuous(numbers="continuous", categorical=["a"]) == ["b"]
    assert '`numbers="auto"`' in islands.inspect(frame, numbers="bins").notes[-1].text


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ([*VALUES, np.inf], {}, "holds inf"),
        ([1, 2, -np.inf], {"continuous": ["x"]}, "holds -inf"),
        ([*VALUES, 1e200], {}, "holds 1e"),
        (VALUES * 1e-200, {}, "varies by less"),
        ([*VALUES, None], {"missing": "state"}, "cannot be a state"),
        (VALUES, {"continuous": ["x"], "cuts": {"x": [0]}}, "both"),
        (VALUES, {"numbers": "bins", "transform": "rank"}, "only to continuous"),
        (VALUES, {"states": {"y": ["k", *range(300)]}}, "301 states"),
    ],
)
def test_what_cannot_be_modelled_is_refused(cells, settings, message):
    with pytest.raises(InputError, match=message):
        read(saved(cells), **settings)


def test_an_infinity_becomes_a_gap_as_its_error_says():
    assert np.isnan(read(saved([*VALUES, np.inf]), na=["inf"]).codes[0, -1])


def test_columns_that_regressions_suit_badly_are_named():
    days = [f"day {number}" for number in range(60)] * 2
    frame = pd.DataFrame({"day": days, "x": np.append(VALUES, np.zeros(60)).clip(-900)})
    frame.loc[:5, "x"] = 0
    notes = dict(read(frame, categorical="day").notes)
    assert "60 states" in notes["day"]
    assert "one value in most rows" in notes["x"]

"""What becomes of each column, and that the user is told."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands


def inspect(columns, **options):
    return islands.inspect(pd.DataFrame(columns), **{"numbers": "bins"} | options)


def told(seen):
    return "\n".join(map(str, seen.notes))


def test_na_is_a_state_until_the_user_says_otherwise():
    columns = {"pain": ["None", "Mild", "NA", ""], "sex": list("fmfm")}
    seen = inspect(columns)
    assert (seen.states["pain"], seen.gaps["pain"]) == (["Mild", "NA", "None"], 1)
    assert '`na=["NA"]` would make it a gap' in told(seen)
    assert inspect(columns, na="NA").gaps["pain"] == 2


def test_case_is_kept_with_a_notice_or_merged_on_request():
    columns = {"gene": ["AA", "Aa", "aa", "AA"], "answer": ["Yes", "yes", "No", "Yes"]}
    seen = inspect(columns)
    assert seen.states == {"answer": ["No", "Yes", "yes"], "gene": ["AA", "Aa", "aa"]}
    assert "'AA', 'Aa', 'aa' are kept apart. `merge_case=True`" in told(seen)
    assert inspect(columns, merge_case=True).states["answer"] == ["No", "Yes"]
    assert inspect({"answer": ["No", "No", "no."]}, merge_case=True).states["answer"] == ["No"]


def test_gap_words_leave_a_numeric_column_numeric():
    seen = inspect({"dose": ["1", "2.0", "NA", "?", "NaN", "1.0"], "other": [0] * 6})
    assert (seen.states["dose"], seen.gaps["dose"]) == ([1, 2], 3)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_one_and_one_point_nought_are_one_state_and_all_gaps_are_gaps(gap):
    frame = pd.DataFrame({"a": [1.0, 2.0, gap, 1.0], "b": list("xyxx")})
    network = islands.fit(frame, [("a", "b")])
    assert network.states["a"] == [1, 2]
    assert network.predict(pd.DataFrame({"a": [1]}), "b").tolist() == ["x"]
    with pytest.raises(islands.InputError, match=r"Column 'a' .* gap in data row 3"):
        islands.inspect(frame, missing="error")


def test_names_are_labels_and_never_positions():
    frame = pd.DataFrame([[0, 1, 1], [1, 1, 0], [0, 0, 1]], columns=[2, 0, "age"])
    assert (0, 2) in islands.learn(frame, require=[(0, 2)], generations=2).arcs
    with pytest.raises(islands.InputError, match="both named '0'"):
        islands.inspect(frame.set_axis([0, "0", 1], axis=1))


def test_the_dtype_does_not_change_the_score_or_the_frame():
    truth = pd.DataFrame(np.random.default_rng(0).random((50, 2)) < 0.3, columns=["a", "b"])
    scores = set()
    for dtype in (object, "string", "category", bool, "int8", "Int64"):
        frame = truth.astype(dtype)
        scores.add(islands.score(frame, [("a", "b")]))
        pd.testing.assert_frame_equal(frame, truth.astype(dtype))
    assert len(scores) == 1


def test_identifiers_and_free_text_go_and_measurements_are_binned():
    rng, rows = np.random.default_rng(0), range(900)
    columns = {
        "id": rng.permutation(900) + 1000,
        "token": [f"P{row}" for row in rows],
        "comment": [f"it was day {row // 2} of many" for row in rows],
        "weight": rng.normal(70, 9, 900),
        "town": [f"town{row % 300:03}" for row in rows],
    }
    seen = inspect(columns, categorical="town")
    assert {name: len(states) for name, states in seen.states.items()} == {"town": 300, "weight": 3}
    for phrase in (
        "'id': left out",
        "'token': left out",
        "free text",
        "'weight': its 900 distinct values are bin",
    ):
        assert phrase in told(seen)
    fitted = islands.fit(pd.DataFrame(columns), [], columns="town", categorical="town", smoothing=0)
    assert fitted.probabilities("town") == pytest.approx(1 / 300)  # nothing wraps at 256
    overridden = inspect(columns, categorical="token", numeric="id", drop=["weight", "town"])
    assert {name: len(each) for name, each in overridden.states.items()} == {"id": 3, "token": 900}


def test_tied_values_make_fewer_bins_and_the_cuts_serve_later_rows():
    frame = pd.DataFrame({"x": [0, 0, 0, 0, 0, 3, 8, np.nan, np.nan], "y": list("aaaaabbab")})
    assert islands.inspect(frame, numeric="x").gaps["x"] == 2
    islands.fit(frame, [("x", "y")], numeric="x", bins=3, smoothing=1).save("n.json")
    network = islands.load("n.json")
    assert network.cuts == {"x": [0]}
    assert network.query("y", {"x": 99}) == network.query("y", {"x": ">0"})
    assert network.predict(pd.DataFrame({"x": [99, -1]}), "y").tolist() == ["b", "a"]


def test_equal_widths_and_given_cuts():
    columns = {"x": [0, 1, 2, 90]}
    by_width = inspect(columns, numeric="x", binning="width")
    assert by_width.states["x"] == ["<=30", "(30, 60]", ">60"]
    assert inspect(columns, cuts={"x": [18]}).states["x"] == ["<=18", ">18"]


def test_declared_states_keep_their_order_seen_or_not():
    order, rows = ["low", "mid", "high"], ["low", "low", "high"]
    by_dtype = islands.fit(pd.DataFrame({"a": pd.Categorical(rows, order)}), [], smoothing=1)
    assert by_dtype == islands.fit(pd.DataFrame({"a": rows}), [], states={"a": order}, smoothing=1)
    assert by_dtype.states["a"] == order
    assert by_dtype.probabilities("a") == pytest.approx([3 / 6, 1 / 6, 2 / 6])
    with pytest.raises(islands.InputError, match="'a' has no state 'high'"):
        inspect({"a": rows}, states={"a": order[:2]})


def test_counted_rows_are_repeated_rows(alarm):
    frame = alarm.iloc[:, :8]
    frame.value_counts().reset_index(name="n").to_csv(Path("counted.csv"), index=False)
    counted = islands.learn("counted.csv", counts="n", generations=10)
    repeated = islands.learn(frame, generations=10)
    assert (counted.score, counted.network) == (repeated.score, repeated.network)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "Word"}, "Did you mean 'word'"),
        ({"counts": "x"}, "whole numbers, 0 or more; data row 2"),
        ({"numeric": "word"}, "cannot be binned: it holds 'a'"),
        ({"cuts": {"x": [2, 1]}}, "ascending"),
        ({"drop": ["x", "word"]}, "Every column is dropped"),
    ],
)
def test_impossible_options_are_named(options, message):
    with pytest.raises(islands.InputError, match=message):
        inspect({"word": ["a", "b"], "x": [1, 2.5]}, **options)


def test_an_empty_graph_comes_with_its_reason():
    rng = np.random.default_rng(0)
    for frame, reason in [
        (pd.DataFrame(rng.integers(15, size=(30, 3))), "30 rows are too few"),
        (pd.DataFrame(rng.integers(2, size=(900, 3))), "no tie is strong enough"),
        (pd.DataFrame({"a": [0, 1], "b": [0, 0]}), "Fewer than two columns vary"),
    ]:
        assert reason in told(islands.learn(frame, generations=5, numbers="bins", aim="score"))


def test_cuts_are_short_and_part_the_rows_as_the_quantiles_do():
    values = np.random.default_rng(0).random(90)
    cuts = islands.fit(pd.DataFrame({"x": values}), [], bins=3).cuts["x"]
    assert [(values <= cut).sum() for cut in cuts] == [30, 60]
    assert cuts == [round(cut, 3) for cut in cuts]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Right", "\uff32\uff49\uff47\uff48\uff54"),
        ("left hand", "left\xa0hand"),
        ("left", "left\u200b"),
        ("\u30ac\u30b9", "\uff76\uff9e\uff7d"),
    ],
)
def test_labels_that_differ_only_in_width_or_in_a_kind_of_space_are_one_state(usual, other):
    frame = pd.DataFrame({"hand": [other, usual, usual, "both"] * 10})
    network = islands.fit(frame, [], smoothing=0)
    assert network.query("hand") == pytest.approx({usual: 0.75, "both": 0.25})
    assert network.log_likelihood(frame[:1]) == network.log_likelihood(frame[1:2])


def test_a_label_is_kept_as_it_is_written_and_a_power_is_no_digit():
    labels = ["10\xb2", "102", "\uff21\uff22"]
    assert sorted(inspect({"x": labels * 10}).states["x"]) == sorted(labels)


def test_a_number_in_wide_digits_is_that_number():
    cells = [f"{50 + n / 7:.1f}" for n in range(100)]
    wide = [*cells[:50], "\uff15\uff17\uff0e\uff11", *cells[51:]]
    networks = [islands.fit(pd.DataFrame({"x": each}), []) for each in (cells, wide)]
    assert networks[0] == networks[1]
    assert inspect({"x": ["1", "2", "\uff12"] * 10}).states["x"] == [1, 2]

"""Files as survey tools, statistics programs and databases write them. Most rows are simulated."""

import gzip
import lzma
import shutil
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import islands
from islands.tables.read import decoding
from tests.support import BASE_SCORE, INPUTS, OTHER_TOOLS, ROOT, stop_at

BINS = {"numbers": "bins"}  # which show in the states how each cell was read


def seen(name, **options):
    return islands.inspect(INPUTS / name, **BINS | options)


def said(inspection):
    return " ".join(map(str, inspection.notes))


def learned(name, **options):
    return islands.learn(
        INPUTS / name, generations=5, address="none", aim="score", **BINS | options
    )


@pytest.mark.parametrize(
    ("name", "score", "arcs"), [("qualtrics", -375.57, 2), ("qualtrics-anonymous", -239.16, 1)]
)
def test_a_surveys_extra_header_rows_are_no_answers(name, score, arcs):
    result = learned(f"{name}.csv")
    assert (result.rows, round(result.score, 2), len(result.arcs)) == (200, score, arcs)
    assert said(result).count("Skipped a row under the header") == 2
    assert learned(f"{name}.csv", skip_rows=[2, 3]).score == result.score
    assert seen(f"{name}.csv", skip_rows=0).rows == 202


@pytest.mark.parametrize(
    "extra", ["years,kg,", "int,float,text", "Your age?,Your weight?,Do you smoke?"]
)
def test_any_row_under_the_header_that_is_unlike_the_rest_is_skipped(extra):
    rows = [f"{20 + i % 50},{60 + i * 7 % 41}.5,{('no', 'yes')[i % 2]}" for i in range(100)]
    Path("t.csv").write_text("\n".join(["age,weight,smoker", extra, *rows]))
    assert islands.inspect("t.csv").rows == 100


def test_a_first_case_with_one_rare_label_stays():
    rows = [
        "widowed,no",
        *(f"{('single', 'wed')[i % 2]},{('no', 'yes')[i % 3 > 0]}" for i in range(99)),
    ]
    Path("t.csv").write_text("\n".join(["status,smoker", *rows]))
    assert islands.inspect("t.csv").rows == 100


def test_a_likely_missing_code_is_named():
    assert '`na=["999"]`' in said(seen("age-999.csv"))
    without = seen("age-999.csv", na=["999"])
    assert without.states["age"] == ["<=38", "(38, 57]", ">57"]
    assert "code" not in said(without)


@pytest.mark.parametrize(("values", "code"), [(range(1, 6), 99), (range(18, 80), -9)])
@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_codes_are_named_on_any_scale(values, code, numbers):
    frame = pd.DataFrame({"x": [*values] * 20 + [code] * 6})
    assert f'`na=["{code}"]`' in said(islands.inspect(frame, numbers=numbers))


def test_a_star_is_doubted_as_a_question_mark_is():
    assert '`na=["*"]`' in said(seen("star-gaps.txt")) or all(
        "*" not in states for states in seen("star-gaps.txt").states.values()
    )
    assert learned("star-gaps.txt", na=["*"]).arcs == []
    assert '`na=["*"]`' in said(islands.inspect(pd.DataFrame({"a": ["yes", "no", "*"]})))


def test_lists_of_answers_do_not_set_the_decimal_mark():
    with pytest.raises(islands.InputError, match="decimal="):
        seen("multi-select-rent.csv")
    rents = seen("multi-select-rent.csv", decimal=".").states["rent"]
    assert rents == ["<=748", "(748, 1631]", ">1631"]
    assert len(seen("multi-select.csv", categorical=["pick"]).states["pick"]) == 4


def test_a_decimal_mark_that_was_inferred_is_stated():
    Path("t.csv").write_text("a;b\n" + "".join(f"{i},5;{i % 2}\n" for i in range(40)))
    assert "The decimal mark is taken to be ','" in said(islands.inspect("t.csv"))


@pytest.mark.parametrize(("name", "rows"), [("no-header", 200), ("no-header-repeats", 201)])
def test_a_missing_header_is_doubted(name, rows):
    try:
        doubt = said(seen(f"{name}.data"))
    except islands.InputError as error:
        doubt = str(error)
    assert "`no_header=True`" in doubt
    assert seen(f"{name}.data", no_header=True).rows == rows


def test_arff_gives_names_and_states():
    states = seen("mixed.arff").states
    assert (states["job"], states["sex"]) == (["clerk", "nurse", "driver"], ["F", "M"])
    Path("t.arff").write_text(
        "@RELATION r\n@ATTRIBUTE 'a b' {'x, y',é}\n@attribute n real\n@DATA\n"
        "'x, y',1 % a remark\né,?\n{1 2}\n"
    )
    found = islands.inspect("t.arff")
    assert (found.states, found.gaps["n"]) == ({"a b": ["x, y", "é"], "n": [1, 2]}, 1)


def test_a_transposed_table_is_doubted(cli):
    assert "`transpose=True`" in said(seen("genes.tsv"))
    turned = seen("genes.tsv", transpose=True)
    assert (turned.rows, len(turned.states)) == (12, 40)
    frame = pd.read_csv(INPUTS / "genes.tsv", sep="\t", index_col=0)
    assert islands.inspect(frame, transpose=True).states == islands.inspect(frame.T).states
    assert "GENE39" in cli("inspect", INPUTS / "genes.tsv", "--transpose")


def test_measurements_are_binned_however_few_the_rows():
    a = np.linspace(0.1, 3.3, 20)
    result = islands.learn(
        pd.DataFrame({"a": a, "b": 2.1 * a}), **BINS, generations=5, address="none"
    )
    assert (len(result.network.states["a"]), len(result.arcs)) == (3, 1)


def test_one_stray_cell_does_not_cost_a_column():
    cells = [f"{50 + i / 7:.1f}" for i in range(200)]
    cells[77] = "about 61.9"
    found = islands.inspect(pd.DataFrame({"weight": cells, "b": [0, 1] * 100}), **BINS)
    assert (len(found.states["weight"]), found.gaps["weight"]) == (3, 1)
    assert "'about 61.9'" in said(found)


def test_dates_are_ordered_like_numbers():
    result = learned("dates.csv")
    assert [set(arc) for arc in result.arcs] == [{"date", "flu"}]
    typed = pd.read_csv(INPUTS / "dates.csv", parse_dates=["date"])
    network = islands.fit(typed, result.arcs, **BINS)
    assert network.states["date"] == result.network.states["date"]
    assert network.log_likelihood(INPUTS / "dates.csv") == network.log_likelihood(typed)
    early, late = (network.query("flu", {"date": day}) for day in ("2024-01-02", "2024-03-30"))
    assert early != late
    for form in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y", "%Y-%m-%dT00:00:00"):
        typed.to_csv("t.csv", index=False, date_format=form)
        assert islands.inspect("t.csv", **BINS).states["date"] == network.states["date"], form


def test_a_range_may_have_dates_for_ends(cli):
    network = islands.fit(INPUTS / "dates.csv", [("date", "flu")], cuts={"date": ["2024-02-01"]})
    early = network.query("flu", {"date": "2024-01-05"})
    within = network.query("flu", {"date": islands.Range(high=pd.Timestamp("2024-02-01"))})
    assert within == pytest.approx(early)
    network.save("n.json")
    assert f"{early['yes']:.4f}" in cli(
        "query", "n.json", "--target=flu", "--evidence=date=..2024-02-01"
    )


def test_day_or_month_first_is_asked_about():
    days = [f"{d:02}/{m:02}/2024" for d in range(1, 13) for m in range(1, 7)]
    frame = pd.DataFrame({"day": days * 2})
    with pytest.raises(islands.InputError, match="day or the month first"):
        islands.inspect(frame, **BINS)
    one, other = (islands.inspect(frame, dates=way, **BINS) for way in ("day-first", "month-first"))
    assert one.states != other.states


def test_times_of_day_are_ordered_too():
    clock = [f"{hour}:{minute}" for hour in range(24) for minute in ("00", "30")]
    states = islands.inspect(pd.DataFrame({"at": clock * 2}), **BINS).states["at"]
    assert states == ["<=07:30:00", "(07:30:00, 15:30:00]", ">15:30:00"]


def test_percentages_and_money_are_numbers():
    found = seen("units.csv")
    assert found.states["income"] == ["<=44526", "(44526, 58028]", ">58028"]
    assert seen("units.csv", numeric=["share", "income"]).states == found.states
    network = islands.fit(INPUTS / "units.csv", [("income", "smoker")], numbers="continuous")
    assert np.isfinite(network.log_likelihood(INPUTS / "units.csv"))


@pytest.mark.parametrize(
    "name",
    [
        "table.csv.zip",
        "table.dta",
        "table.sav",
        "table.xpt",
        "parts.parquet",
        "clinic.arff",
        "comments.arff",
    ],
)
def test_other_containers_hold_the_same_table(name):
    assert islands.score(INPUTS / name, INPUTS / "truth.csv") == BASE_SCORE


def test_xz_and_a_file_chosen_from_a_zip():
    content = (INPUTS / "base.csv").read_bytes()
    Path("t.csv.xz").write_bytes(lzma.compress(content))
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("notes.txt", "About the table")
        archive.writestr("data/t.csv", content)
    assert islands.score("t.csv.xz", INPUTS / "truth.csv") == BASE_SCORE
    assert islands.score("two.zip", INPUTS / "truth.csv", sheet="data/t.csv") == BASE_SCORE
    with pytest.raises(islands.InputError, match="Choose one with `sheet=`"):
        islands.inspect("two.zip")


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".zip"])
def test_a_compressed_file_past_the_limit_is_refused_in_little_memory(suffix, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_TEXT_BYTES", 1 << 25)
    content, path = b"a,b\n" * (1 << 24), Path(f"t.csv{suffix}")
    if suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("t.csv", content)
    else:
        path.write_bytes(
            gzip.compress(content, 1) if suffix == ".gz" else lzma.compress(content, preset=0)
        )
    tracemalloc.start()
    with pytest.raises(islands.InputError, match="GiB of text"):
        islands.inspect(path, max_rows=10**8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 25


@pytest.mark.parametrize("name", ["haven.sav", "haven.dta"])
def test_value_labels_and_declared_missing_codes_are_honoured(name):
    found = islands.inspect(OTHER_TOOLS / name)
    assert found.states == {"smokes": ["Never", "Sometimes", "Always"], "town": ["Bonn", "Köln"]}
    assert found.gaps["smokes"] == 1


def test_a_measurement_with_one_labelled_value_stays_a_measurement():
    ages = pd.DataFrame({"age": [*range(18, 80), 99] * 2, "b": [0, 1] * 63})
    pyreadstat.write_sav(ages, "t.sav", variable_value_labels={"age": {99: "Refused"}})
    assert "99: Refused" in said(islands.inspect("t.sav"))
    assert islands.inspect("t.sav", na=["Refused"]).gaps["age"] == 2


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(islands.InputError, match=r"bn-islands\[stats\]"):
        seen("table.sav")


@pytest.mark.parametrize("name", ["table.csv.zip", "table.dta", "table.sav", "clinic.arff"])
def test_a_file_that_is_cut_short_is_refused(name):
    Path(name).write_bytes((INPUTS / name).read_bytes()[:60])
    with pytest.raises(islands.InputError):
        islands.inspect(name)


def test_cells_may_be_aligned_by_runs_of_spaces():
    found = seen("netica.cas")
    assert (found.rows, list(found.states)) == (200, ["cough", "smoker", "visit"])


def test_names_of_columns_that_are_left_out_do_not_matter():
    assert list(seen("redcap-labels.csv", columns=["Smoker", "Cough"]).states) == [
        "Cough",
        "Smoker",
    ]


def test_counts_that_are_fractions_point_to_weights():
    with pytest.raises(islands.InputError, match="`weights=`"):
        seen("weights.csv", counts="wt")
    assert "wt" not in seen("weights.csv", weights="wt").states


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.csv")), ids=lambda path: path.name)
def test_ordinary_tables_raise_no_doubt(path):
    text = said(islands.inspect(path))
    assert not any(
        doubt in text for doubt in ("Skipped a row", "transposed", "like values", "a code")
    )


def test_an_unfinished_run_resumes_on_an_untouched_file_that_is_now_read_otherwise(monkeypatch):
    shutil.copy(INPUTS / "qualtrics.csv", "t.csv")
    with monkeypatch.context() as earlier:
        earlier.setattr("islands.tables.typed_sheet.drop_extra_rows", lambda sheet, _: (sheet, []))
        islands.learn("t.csv", time_limit=60, address="none", out="run", on_progress=stop_at("", 1))
    assert islands.resume("run", generations=8, address="none").rows == 202


def from_lines(*lines, **options):
    Path("t.csv").write_text("\n".join(lines))
    return islands.inspect("t.csv", **options)


@pytest.mark.parametrize("ending", [",0", "%"])
def test_a_missing_code_is_matched_by_its_value_however_it_is_written(ending):
    rows = [f"{'ab'[i % 2]};{20 + i * 7 % 50 if i % 10 else 999}{ending}" for i in range(100)]
    by_value, by_text = (from_lines("g;age", *rows, na=[code]) for code in ("999", f"999{ending}"))
    assert by_value == by_text
    network = islands.fit("t.csv", [], na=["999"])
    assert network.fill("t.csv").age.ne(999).all()


def test_rows_without_a_value_in_the_columns_used_are_counted():
    found = from_lines("a,b,c", *["y,n,1", "n,y,2", ",,1"] * 30, columns=["a", "b"])
    assert "30 rows with no value" in said(found)


def test_a_row_that_names_tick_boxes_is_skipped_and_a_case_with_two_rare_answers_is_not():
    rows = ["yes,no,no,Cat,", "no,yes,yes,,Dog"] * 60
    assert from_lines("a,b,c,d,e", "Response,Response,Response,Cat,Dog", *rows).rows == 120
    rare = from_lines("gender,race", "Non-binary,Pacific Islander", *["f,White", "m,Black"] * 45)
    assert (rare.rows, "Kept a row" in said(rare)) == (91, True)


def test_statistics_below_a_table_are_no_cases():
    rows = [f"{i},{20 + i % 50}" for i in range(120)]
    assert from_lines("id,age", *rows, "Mean,48", "SD,17", "N,120").rows == 120
    assert from_lines("name,age", *(f"p{row}" for row in rows), "Max,48").rows == 121


def test_labels_that_a_categorical_column_loses_are_named():
    assert "'250.1', '250.10'" in said(
        from_lines("icd", "250.1", "250.10", "401.9", categorical=["icd"])
    )
    assert "such as '-'" in said(from_lines("a,b", "-,x", "+1,y", "+2,x", categorical=["a"]))


def test_a_stray_quote_among_tabs_is_doubted():
    lines = ['"big\t1', '5"\t2', "small\t1"] * 9
    assert "one cell of several rows" in said(from_lines("size\tk", *lines, separator="tab"))


def test_one_number_with_the_other_mark_does_not_cost_a_column():
    rows = ["61,9;a", *(f"{50 + i / 7:.1f};b" for i in range(119))]
    assert from_lines("weight;g", *rows).gaps["weight"] == 1
    with pytest.raises(islands.InputError, match="it holds '61,9'"):
        from_lines("weight;g", *rows, numeric=["weight"])


@pytest.mark.parametrize(
    "form",
    ["%d %b %Y %H:%M", "%Y-%m-%d %H:%M:%S UTC", "%Y/%m/%d %I:%M:%S %p GMT+1", "%d%b%Y:%H:%M:%S"],
)
def test_time_stamps_in_other_spellings(form):
    stamps = pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(100) * 37 % 100 * 7, "h")
    rows = [f"{'MF'[i % 2]},{stamp:{form}}" for i, stamp in enumerate(stamps)]
    expected = islands.inspect(pd.DataFrame({"visit": stamps})).states["visit"]
    assert from_lines("sex,visit", *rows).states["visit"] == expected

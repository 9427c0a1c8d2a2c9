"""Tables as researchers lay them out: merged cells, two headers, preambles, and matrices."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import islands
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings
from islands.tables.read import decoding
from scripts.synthetic_series import dynamic_sample
from tests.support import INPUTS

RNG = np.random.default_rng(0)
FRAMES = {
    "discrete": islands.load("asia").sample(90).astype(str),
    "mixed": pd.DataFrame(
        {"arm": RNG.choice(["low", "high"], 90), "dose": RNG.normal(size=90).round(2)}
    ).assign(age=RNG.integers(18, 80, 90), bmi=RNG.normal(25, 3, 90).round(1)),
    "series": dynamic_sample(3, 90, lags=1)[0].round(3),
}


def read(data, **settings):
    return prepared_table(data, TableSettings(**settings))


def said(table):
    return " ".join(map(str, table.notes))


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(list(row))
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("t.xlsx")
    return "t.xlsx"


def text(content):
    Path("t.txt").write_text(content)
    return "t.txt"


def as_stream(frame):
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream("t.arrow", table.schema) as writer:
        writer.write(table)
    return "t.arrow"


SAVED = {
    "comments": lambda f: text("# a, note\n" * 200 + f.to_csv(index=False)),
    "settings": lambda f: text("gain: 3\nday 1\n\n" * 40 + f.to_csv(index=False, sep=";")),
    "pairs": lambda f: text("key,value\n" * 70 + f.to_csv(index=False)),
    "padded": lambda f: text(("note" + "," * (f.shape[1] - 1) + "\n") * 70 + f.to_csv(index=False)),
    "archive": lambda f: text(
        ("!about" + "\tx" * (f.shape[1] - 1) + "\n") * 70
        + f"!begin\n{f.to_csv(index=False, sep=chr(9))}!end\n"
    ),
    "aligned": lambda f: text("# a note\n" * 70 + f.to_string(index=False)),
    "workbook": lambda f: workbook([*[["note"]] * 70, f.columns, *f.itertuples(index=False)]),
    "as wide": lambda f: text(
        ("by," * f.shape[1])[:-1]
        + "\nwhen"
        + ",x" * (f.shape[1] - 1)
        + "\n\n"
        + f.to_csv(index=False)
    ),
    "footnotes": lambda f: text(f.to_csv(index=False) + "\nSource: a survey\nN =,90\n"),
    "notes": lambda f: workbook(
        [f.columns, *f.itertuples(index=False), [], ["By us"], ["N =", 90]]
    ),
    "stream": as_stream,
    "single": lambda f: f.astype(dict.fromkeys(f.select_dtypes(float), "float32")),
    "bytes": lambda f: as_stream(f.map(lambda x: x.encode() if isinstance(x, str) else x)),
}


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("way", SAVED)
def test_it_is_the_clean_table(kind, way):
    clean, saved = read(FRAMES[kind]), read(SAVED[way](FRAMES[kind]))
    assert saved.variables == clean.variables
    assert np.array_equal(saved.codes, clean.codes)


def test_a_header_that_begins_as_a_comment_stays():
    table = read(text("##about\n" * 80 + "#" + FRAMES["mixed"].to_csv(index=False)))
    assert (table.names[0], table.row_count) == ("#arm", 90)


@pytest.mark.parametrize("good", [9, 30])
def test_rows_above_ragged_ones_are_no_preamble(good):
    with pytest.raises(islands.InputError, match="cells"):
        read(text("a,b,c\n" + "1,2,3\n" * good + "1,2,3,4,5\n" * 9))


def test_a_table_of_genes_among_lines_about_it():
    table = read(INPUTS / "geo.txt", transpose=True)
    assert (table.row_count, len(table.names)) == (60, 8)


def test_a_merged_cell_holds_for_its_block():
    result = islands.learn(INPUTS / "merged.xlsx", address="none")
    assert not any(tally.gaps for tally in result.tallies)
    assert result.network.query("flowered", {"treatment": "nitrogen"})["yes"] > 0.8
    rows = [[], [None, "arm", "dose", "ok"], *([None, "ab"[n > 2], n, "y"] for n in range(8))]
    table = read(workbook(rows, ["B3:B5", "B6:B10", "C3:C4"]))
    assert table.codes[:2].tolist() == [[0] * 3 + [1] * 5, [0, 0, 1, 2, 3, 4, 5, 6]]


def test_merged_cells_that_were_saved_as_text():
    pd.read_excel(INPUTS / "merged.xlsx").to_csv("t.csv", index=False)
    assert np.array_equal(read("t.csv").codes, read(INPUTS / "merged.xlsx").codes)
    pd.read_excel(INPUTS / "merged.xlsx")[:-3].to_csv("t.csv", index=False)
    assert "as merged cells are" in said(read("t.csv"))


@pytest.mark.parametrize(
    ("name", "rows", "some"),
    [
        ("merged-header.xlsx", 150, {"Sex", "Baseline Weight", "Week 12 SBP"}),
        ("grid-header.csv", 200, {"Rate the clinic Staff", "Rate the clinic Waiting"}),
        ("hidden-sheet.xlsx", 200, {"when", "dur"}),
        ("state-counts.csv", 200, {"cough"}),
        ("nullpart", 6, {"a", "b"}),
        ("stream.arrow", 200, {"a", "b"}),
    ],
)
def test_files_from_reports(name, rows, some):
    table = read(INPUTS / name)
    assert table.row_count == rows
    assert some <= set(table.names)


@pytest.mark.parametrize(
    "header", ["A,,B,\nx,y,x,y", "A,A,B,B\nx,y,x,y", "Title,,,\n\nA,,B,\nx,y,x,y"]
)
def test_a_header_of_two_rows(header):
    table = read(text(f"{header}\n" + FRAMES["mixed"].to_csv(index=False, header=False)))
    assert (list(table.names), table.row_count) == (["A x", "A y", "B x", "B y"], 90)


@pytest.mark.parametrize("levels", [None, ["what", "year"]])
@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_columns_by_year_as_pandas_writes_them(levels, name):
    columns = pd.MultiIndex.from_product([["bp", "hr"], [2019, 2020]], names=levels)
    frame = (
        pd.DataFrame(RNG.normal(size=(90, 4)))
        .set_axis(columns, axis=1)
        .rename_axis(levels and "id")
    )
    frame.to_csv(name) if "csv" in name else frame.to_excel(name)
    table = read(name)
    assert list(table.names) == ["bp 2019", "bp 2020", "hr 2019", "hr 2020"]
    assert table.row_count == 90


def test_a_header_that_lacks_names_is_no_title():
    with pytest.raises(islands.InputError, match=r"Column 2 .* has no name"):
        read(text("sex,,town,\n" + "m,nurse,York,yes\nf,clerk,Hull,no\n" * 9))


def test_means_below_scales_are_no_case():
    rows = "".join(f"{n},{n % 5},{n % 3}\n" for n in range(60))
    assert read(text(f"id,a,b\n{rows}Average,2.01,0.99\n")).row_count == 60


def test_a_ragged_row_has_the_number_that_skips_it():
    with pytest.raises(islands.InputError, match="Row 5 of"):
        read(text("a,b\n1,2\n\n1,3\n7\n2,2\n"))
    assert read("t.txt", skip_rows=[5]).row_count == 3


def test_a_row_far_down_a_part_is_skipped(monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 1000)
    Path("parts").mkdir()
    rows = [f"{'xy'[n % 2]},{'uvw'[n % 3]}\n" for n in range(600)]
    Path("parts/0.csv").write_text("".join(["a,b\n", *rows, "z,u\n"]))
    table = read("parts", skip_rows=[602])
    assert table.row_count == 600
    assert table.variables[0].states == ("x", "y")


def test_a_row_of_state_counts_adds_no_state():
    table = read(text("a,b\n2,3\n" + "0,1\n1,2\n1,0\n" * 20))
    assert [variable.states for variable in table.variables] == [(0, 1), (0, 1, 2)]


@pytest.mark.parametrize(
    "write",
    [
        lambda m: m.to_csv(),
        lambda m: pd.concat([m, m.agg(["mean", "std"])]).to_csv(),
        lambda m: m.to_csv(index=False, sep=";", decimal=","),
        lambda m: m.where(np.tri(4, dtype=bool)).to_csv(),
        lambda m: m.map("{:.2f}**".format).to_csv(),
        lambda m: (
            "90\n"
            + "\n".join(
                "\t".join(map(str, row)) for row in [m, *(m.iloc[i, : i + 1] for i in range(4))]
            )
        ),
    ],
)
def test_a_matrix_is_no_table_of_cases(write):
    for data in INPUTS / "matrix.csv", text(write(FRAMES["series"].cov().round(3))):
        with pytest.raises(islands.InputError, match="matrix with a figure for each pair"):
            read(data)


def test_a_duration_is_its_seconds():
    seconds = list(range(0, 9000, 100))
    spans = [timedelta(seconds=each) for each in seconds]
    for data in pd.DataFrame({"t": spans}), workbook([["t"], *([span] for span in spans[1:])]):
        assert set(read(data, numbers="continuous").codes[0].round()) >= set(seconds[1:])


def test_arff_as_its_format_says():
    weights = read(INPUTS / "weights.arff").weights
    assert weights / weights[2] == pytest.approx([5, 0.5, 1])
    assert read(INPUTS / "escapes.arff").variables[0].states == ("a\tb", "atb", "c\nd")
    assert read(INPUTS / "attrweight.arff").variables[0].states == ("x", "y")
    Path("t.arff").write_text(
        "@relation r\n@attribute d date 'dd.MM.yy'\n@attribute n {1} {2}\n@data\n"
        "01.02.24,1\n{0 03.02.24}, {2}\n"
    )
    assert [v.states for v in read("t.arff").variables] == [("2024-02-01", "2024-02-03"), ("1",)]


def test_states_without_quotes_in_a_net_file():
    assert list(islands.load(INPUTS / "pyagrum-bins.net").states["c"]) == ["[0.5;1.5[", "[1.5;2.5]"]


def test_a_star_in_a_knowledge_file():
    frame = FRAMES["discrete"].rename(columns={"xray": "scan"})
    result = islands.learn(frame, knowledge=INPUTS / "knowledge-wildcard.txt", address="none")
    assert result.config["tiers"] == [["scan", "smoke"], ["lung"]]
    own = text("/knowledge\naddtemporal\n1 s*\n2 scan\nforbiddirect\n*n* bronc\n")
    config = islands.learn(frame, knowledge=own, address="none").config
    assert config["tiers"] == [["smoke"], ["scan"]]
    assert config["forbid"] == [["lung", "bronc"], ["scan", "bronc"]]


def joined(*frames, between="", **how):
    return text(between.join(frame.to_csv(**{"index": False} | how) for frame in frames))


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("cut", [2, 15, 45, 89])
@pytest.mark.parametrize(
    "how", [{}, {"between": "\n"}, {"between": "\ufeff", "quoting": 2}, {"index": True, "sep": ";"}]
)
def test_files_joined_end_to_end_are_one_table(kind, cut, how):
    clean = read(frame := FRAMES[kind])
    table = read(joined(frame[:cut], frame[cut:], **how))
    assert table.variables == clean.variables
    assert np.array_equal(table.codes, clean.codes)
    assert "1 repeat of the header" in said(table)


def test_joined_files_are_predicted_and_filled_by_their_cases():
    frame = FRAMES["discrete"].copy()
    frame.loc[60, "smoke"] = None
    network, path = islands.load("asia"), joined(frame[:45], frame[45:])
    assert len(network.predict(path, "lung")) == 90
    filled = network.fill(path)
    assert filled["smoke"].notna().all()
    assert filled["lung"].tolist() == frame["lung"].tolist()


@pytest.mark.parametrize("kind", FRAMES)
def test_tables_that_cannot_simply_be_joined_are_refused(kind):
    first, second = FRAMES[kind][:45], FRAMES[kind][45:]
    units = pd.DataFrame({name: [f"unit of {name}"] for name in first})
    titled = [first.columns, *first.to_numpy(), [], ["Wave 2"], second.columns, *second.to_numpy()]
    for save in (
        lambda: joined(first, second.iloc[:, ::-1]),
        lambda: joined(first[:15], second.iloc[:, ::-1], between="\n"),
        lambda: joined(pd.concat([units, first]), pd.concat([units, second])),
        lambda: workbook(titled),
    ):
        with pytest.raises(islands.InputError, match="several tables, one below another"):
            read(save())
    assert "Data row 46 looks like a header" in said(read(joined(first, second.add_suffix("2"))))


def test_cases_may_hold_the_names_of_columns():
    names = ["tea", "milk", "soda"]
    ticks = pd.DataFrame({name: RNG.choice([name, "no"], 90) for name in names})
    ranks = pd.DataFrame([*(RNG.permutation(names) for _ in range(89)), ["x"] * 3], columns=names)
    for frame in ticks, ranks, pd.DataFrame(RNG.integers(0, 4, (90, 3))):
        assert read(joined(frame)).row_count == 90


def test_a_variable_that_is_named_in_two_tiers_is_refused():
    own = text("/knowledge\naddtemporal\n1 smoke\n2 lung smoke\n")
    with pytest.raises(islands.InputError, match="smoke"):
        islands.learn(FRAMES["discrete"], knowledge=own, address="none")

"""Output never harms input, passes on what it does not change, and can be read again."""

import csv
import datetime
import decimal
import json
import os
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import islands
from islands.networks.formats.extensions import EXTENSIONS


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def cells(path, separator=","):
    with Path(path).open(newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.fixture
def files():
    asia = islands.load("asia")
    for name in "d.csv", "other.csv":
        asia.sample(100).to_csv(name, index=False)
    for name in "n.json", "arcs.csv", "n.bif", "g.matrix.csv":
        asia.save(name)
    islands.learn("d.csv", method="gs", out="run")
    Path("parts").mkdir()
    asia.sample(100).to_parquet("parts/0.parquet")
    Path("link.csv").symlink_to("d.csv")
    os.link("d.csv", "hard.csv")
    for name in "notes.json", "notes.xml", "notes.dot", "notes.svg", "notes.model.txt":
        Path(name).write_text("Mine.")


@pytest.mark.parametrize(
    "command",
    [
        *(f"fit d.csv arcs.csv --out {out}" for out in ("d.csv", "arcs.csv", "other.csv")),
        *(f"fit d.csv run --out run/{name}" for name in ("network.json", "result.json")),
        *(
            f"convert n.json {out}"
            for out in ("d.csv", "./n.json", "run/result.json", "run/trace.csv")
        ),
        *(f"convert n.json notes.{end}" for end in ("json", "xml", "dot", "model.txt")),
        *(f"fill n.json d.csv --out {out}" for out in ("link.csv", "hard.csv", "arcs.csv")),
        "fill n.json parts --out parts/1.parquet",
        *(f"sample run --rows 5 --out {out}" for out in ("d.csv", "arcs.csv", "g.matrix.csv")),
        "sample asia --rows 5 --out run/history.csv",
        *(
            f"predict n.json d.csv --target lung --out {out}"
            for out in ("other.csv", "parts/0.parquet")
        ),
        "plot n.bif --out notes.svg",
        "learn run/trace.csv --out run --overwrite",
        "learn parts --out parts/run",
        "learn d.csv --out . --overwrite",
    ],
)
def test_no_command_writes_over_an_input_or_a_file_of_another_kind(cli, files, command):
    before = everything()
    with pytest.raises(islands.InputError, match="Choose another"):
        cli(*command.split())
    assert everything() == before


@pytest.mark.parametrize("end", ["csv", "tsv", "csv.gz", "parquet", "CSV"])
@pytest.mark.parametrize(
    "command", ["sample run --rows 5", "fill run d.csv", "predict run d.csv --target lung"]
)
def test_a_table_is_replaced_only_if_the_user_says_so(cli, files, command, end):
    cli(*command.split(), f"--out=mine.{end}")
    Path(f"mine.{end}").write_text("smoke,P(lung=yes)\nyes,0.5\n")
    before = everything()
    with pytest.raises(islands.InputError, match=rf"mine\.{end} exists.*overwrite"):
        cli(*command.split(), f"--out=mine.{end}")
    assert everything() == before
    cli(*command.split(), f"--out=mine.{end}", "--overwrite")
    assert everything() != before


@pytest.mark.parametrize(
    "command",
    [
        "sample run/network.json --rows 5 --out d.csv",
        "convert run flights.csv",
        "fit d.csv run --out flights.csv",
        "forecast run d.csv --out flights.csv",
        "reproduce asia --out .",
    ],
)
def test_nor_is_one_that_looks_like_an_output(cli, files, command):
    Path("flights.csv").write_text("from,to\nOslo,Rome\n")
    before = everything()
    with pytest.raises(islands.InputError, match="Choose another"):
        cli(*command.split())
    assert everything() == before


def test_even_overwrite_spares_an_input(cli, files):
    for command in "sample run --rows 5", "fill n.json d.csv":
        with pytest.raises(islands.InputError, match="would change an input"):
            cli(*command.split(), "--out=d.csv", "--overwrite")


def test_no_call_writes_over_a_file_of_another_kind(files):
    result = islands.Result.load("run")
    Path("run/strengths.csv").write_text("mine,too\n1,2\n")
    before = everything()
    for write, out in (result.network.save, "d.csv"), (result.save, "."), (result.save, "run"):
        with pytest.raises(islands.InputError, match="Choose another"):
            write(out)
    assert everything() == before


def test_every_command_replaces_its_own_earlier_output(cli, files):
    for _ in range(2):
        for end in EXTENSIONS:
            cli("convert", "run", f"again{end}", "--overwrite")
        for end in "csv", "tsv", "csv.gz", "parquet":
            cli("sample", "run", "--rows=5", f"--out=drawn.{end}", "--overwrite")
            cli("fill", "run", "d.csv", f"--out=filled.{end}", "--overwrite")
            cli("predict", "run", "d.csv", "--target=lung", f"--out=run/lung.{end}", "--overwrite")
        for end in "svg", "pdf", "png":
            cli("plot", "run", f"--out=run/figure.{end}")
    assert islands.load("again.json") == islands.load("run")


@pytest.fixture
def network():
    rows = pd.DataFrame({"dose": [0.5 + n / 7 for n in range(40)], "ill": ["no", "yes"] * 20})
    islands.fit(rows, [("dose", "ill")], numbers="continuous").save("n.json")


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_fill_copies_every_other_cell_of_a_text_file(cli, network, separator, mark):
    rows = [
        ["id", "dose", "ill", "change", "remark"],
        [str(2**53 + 1), "1.50", "no", "-1e-05", " spaced "],
        ["", "", "yes", "-5%", "two\rlines"],
        ["007", "2.250", "", "+3.10", "-99"],
        ["4", "-99", "no", "NA", "'=quoted"],
        *([str(n), f"{n}.10", "yes", "1.5", "e\u0301"] for n in range(30)),
    ]
    rows = [[cell.replace(".", mark) for cell in row] for row in rows]
    name = "tsv" if separator == "\t" else "csv"
    with Path(f"in.{name}").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    cli("fill", "n.json", f"in.{name}", "--na=-99", f"--out=out.{name}")
    filled = cells(f"out.{name}", separator)
    for row, column in (2, 1), (4, 1), (3, 2):
        rows[row][column] = filled[row][column]
    assert filled == rows
    assert filled[3][2] in ("no", "yes")
    assert all(0 < float(filled[row][1].replace(mark, ".")) < 7 for row in (2, 4))
    assert all(mark in filled[row][1] for row in (2, 4))


def test_fill_keeps_the_types_of_a_parquet_file(cli, network):
    passed = {
        "id": pa.array([2**53 + 1, None, 3]),
        "day": pa.array([datetime.date(2020, 1, 2), None, datetime.date(2021, 3, 4)]),
        "price": pa.array([decimal.Decimal("1.10"), None, decimal.Decimal("2.25")]),
        "tags": pa.array([[1, 2], [], None]),
        "sure": pa.array([True, None, False]),
    }
    table = pa.table({"dose": [1.5, None, 2.5], **passed})
    pq.write_table(table, "in.parquet")
    cli("fill", "n.json", "in.parquet", "--out=out.parquet")
    filled = pq.read_table("out.parquet")
    assert filled.select([*passed]).equals(pa.table(passed))
    assert filled["dose"].null_count == 0
    cli("fill", "n.json", "in.parquet", "--out=out.csv")
    assert cells("out.csv")[1][1] == str(2**53 + 1)
    assert islands.load("n.json").fill(table).id[0] == 2**53 + 1


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("smoke\nyes\n\nno\n", []),
        ("smoke\r\nyes\r\n\r\nno\r\n\r\n", []),
        ('"smoke"\n"yes"\n""\n"no"', []),
        ("smoke\nunits\nyes\n\nno\n", ["--skip-rows=2"]),
        ("smoke,id\nyes,1\n,\nno,3\n", []),
    ],
)
def test_an_empty_row_gets_its_prediction(cli, text, flags):
    Path("in.csv").write_text(text, newline="")
    cli("predict", "asia", "in.csv", "--target=lung", "--out=out.csv", *flags)
    assert pd.read_csv("out.csv")["P(lung=yes)"].tolist() == pytest.approx([0.1, 0.055, 0.01])
    assert islands.load("asia").fill("in.csv", skip_rows=[2] if flags else None).smoke.count() == 3


def test_so_does_an_empty_first_row_or_a_rare_one():
    asia = islands.load("asia")
    Path("in.csv").write_text("smoke\n\nyes\n")
    assert len(asia.predict("in.csv", "lung")) == 2
    Path("in.csv").write_text("asia,tub,xray\nyes,yes,yes\n" + "no,no,no\n" * 200)
    assert len(asia.predict("in.csv", "lung")) == len(asia.fill("in.csv")) == 201


@pytest.mark.parametrize(
    "odd", ["a\rb", "a\r\nb", "a\nb", 'a"b', "a,b;c\td", "-5%", "=a", "'-1e-05"]
)
def test_every_file_that_we_write_we_can_read(cli, odd):
    tables = {odd: [0.5, 0.5], "y": [[0.9, 0.1], [0.1, 0.9]]}
    network = islands.Network.from_tables({odd: [odd, "x"], "y": ["u", "v"]}, {"y": [odd]}, tables)
    for end in EXTENSIONS:
        network.save(f"n{end}")
        assert islands.compare(f"n{end}", f"n{end}").distance == 0
    for end in ".json", ".xmlbif", ".graphml", ".dot", ".csv", ".matrix.csv":
        assert islands.compare(f"n{end}", network).distance == 0
    for end in "csv", "tsv", "parquet":
        cli("sample", "n.json", "--rows=200", f"--out=rows.{end}")
        assert islands.inspect(f"rows.{end}").states == {odd: sorted([odd, "x"]), "y": ["u", "v"]}
    result = islands.learn("rows.csv", method="gs", out="run")
    assert islands.compare("run/arcs.csv", result).distance == 0


def test_a_variable_may_be_named_like_a_key_of_the_json(cli):
    rows = (
        islands.load("asia").sample(200).rename(columns={"lung": "intervals", "tub": "_intervals"})
    )
    islands.learn(rows, method="gs", bootstrap=3, out="run")
    answer = json.loads(cli("query", "run/bootstrap.json", "--json"))
    assert answer["intervals"].keys() == answer["_intervals"].keys() == {"yes", "no"}
    assert len(answer["__intervals"]["intervals"]["yes"]) == 2

"""A file as people save it reads as the clean one, or is refused with the cause."""

import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import islands
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings

ROWS = [
    ["pain", "code", "dosé"],
    ["None", "007", "1.5"],
    ["Mild", "7", "2"],
    ["NA", "007", ""],
    ["très fort", "7", "2"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)


def table_of(content, name="t.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return prepared_table(name, TableSettings.check(options))


def test_labels_stay_labels_and_numbers_become_numbers():
    table_of(CLEAN)
    seen = islands.inspect("t.csv")
    assert seen.states == {
        "code": ["007", "7"],
        "dosé": [1.5, 2],
        "pain": ["Mild", "NA", "None", "très fort"],
    }
    assert seen.gaps == {"code": 0, "dosé": 1, "pain": 0}


VARIANTS = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("Mild", ",,\nMild") + ",,\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "some quotes": CLEAN.replace("Mild", '"Mild"'),
    "no last line end": CLEAN.rstrip(),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a title": "Survey of 2024\n\n" + CLEAN,
    "a title with a comma": "Survey, 2024\n" + CLEAN,
    "a row of totals": CLEAN + "Total,,5.5\n",
    "a footnote": CLEAN + ",,\nSource: our own survey,,\n",
    "a spreadsheet error": CLEAN.replace("007,\n", "007,#DIV/0!\n"),
    "a padded title": "Survey of 2024,,\n,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "row names": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "write.table": "pain,code,dosé\n"
    + "".join(f"{i},{line}\n" for i, line in enumerate(CLEAN.splitlines()[1:], 1)),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    **{name: CLEAN.encode(name) for name in ("cp1252", "utf-16", "utf-32")},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ordinary_variants_read_the_same(variant):
    assert table_of(VARIANTS[variant]).fingerprint == table_of(CLEAN).fingerprint


def test_other_containers_read_the_same():
    expected = table_of(CLEAN).fingerprint
    frame = pd.read_csv("t.csv", dtype={"code": str}, keep_default_na=False, na_values="")
    frame.set_axis([9, 7, 8, 1]).to_parquet("t.parquet")
    frame.to_feather("t.arrow")
    Path("t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    book = openpyxl.Workbook()
    sheet = book.create_sheet("answers")
    for row in (["Survey"], [], ROWS[0], *frame.astype(object).to_numpy().tolist()):
        sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save("t.xlsx")
    for data in ("t.parquet", "t.arrow", "t.csv.gz", "t.xlsx", frame, pa.table(frame)):
        assert prepared_table(data).fingerprint == expected


def test_an_array_has_numbered_columns():
    assert islands.inspect(np.array([[0, 5], [1, 5]])).states == {0: [0, 1], 1: [5]}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["µg/L", "±1", "°C", "€", "½", "£5", "“q”", "m²"])
def test_signs_are_never_garbled(label, encoding):
    table = table_of(("BMI,b\n" + f"{label},{label}\n" * 9).encode(encoding))
    assert table.variables[0].states == (label,)


def test_an_unusual_encoding_can_be_named():
    table = table_of("боль,код\n0,1\n1,2\n".encode("cp1251"), encoding="cp1251")
    assert table.names == ("боль", "код")


def test_a_bare_na_from_r_is_a_gap():
    table_of('"","pain","sex"\n"1","NA","f"\n"2",NA,"m"\n"3","Mild","m"\n')
    seen = islands.inspect("t.csv")
    assert (seen.states["pain"], seen.gaps["pain"]) == (["Mild", "NA"], 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n\n\n", "no rows"),
        ("a,b\n1,2\n3\n", "Row 3 .* has 1 cells, but the header has 2"),
        ("a,b\n1,2\n3,4,5\n", "Row 3 .* has 3 cells"),
        ("a,b,a\n1,2,3\n", "Columns 1 and 3 .* both named 'a'"),
        ("a,,c\n1,2,3\n1,3,3\n", "Column 2 .* has no name"),
        ('a,b\n1,"2\n3,4\n', "Row 2 .* quote that never closes"),
        (bytes(range(256)), "not text"),
        (CLEAN.encode("utf-16-le"), "Give `encoding=`"),
        ("a;b\n" + "".join(f"x;1,{i}\n" for i in range(100, 130)), "Give `decimal="),
        (",".join(map(str, range(100_001))) + "\n", "100,001 columns; the limit is 100,000"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_files_are_refused_with_the_place(content, message):
    with pytest.raises(islands.InputError, match=message):
        table_of(content)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet", "t.xlsx"])
def test_a_damaged_container_is_refused(name):
    with pytest.raises(islands.InputError, match=f"Cannot read {name}"):
        table_of(CLEAN, name)


def test_too_many_cells_are_refused_before_any_is_read():
    huge = pd.DataFrame(np.broadcast_to(np.int8(0), (10**8, 11)), copy=False)
    with pytest.raises(islands.InputError, match="1,100,000,000 cells; the limit is"):
        islands.inspect(huge, max_rows=10**8)


@pytest.mark.parametrize(
    ("last", "message"),
    [("3\n", "Row 1200002 .* has 1 cells"), ('3,"4\n', "Row 1200002 .* quote that never closes")],
)
def test_a_fault_is_placed_in_a_file_that_is_read_on_several_cores(tmp_path, last, message):
    (path := tmp_path / "long.csv").write_text("a,b\n" + "1,2\n" * 1_200_000 + last)
    with pytest.raises(islands.InputError, match=message):
        islands.inspect(path)

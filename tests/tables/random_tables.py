"""Random tall tables, and the many ways in which people store one."""

import csv
import io
import lzma
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings

MAX_ROWS = 10_000
# With cuts, a number is read as ever, and the table is discrete, so that it keeps all its rows.
CUTS = {"dose": [10, 1100], "price": [500, 1500], "day": ["2021-01-08", "2021-06-01"]}
ODD_LABELS = ['12" pipe', "two\nlines", "a, b; c", 'say "when"', "größe"]


def random_table(rng):
    """Its rows are sorted by date, so the first parts cannot show that the day comes first."""
    rows = int(rng.integers(MAX_ROWS + 500, MAX_ROWS + 3000))
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.linspace(0, 15, rows) ** 2 // 1, "D")
    towns = 1 / np.arange(1, 121) ** 1.6
    frame = pd.DataFrame(
        {
            "kind": rng.choice(["bolt", "nut", "washer"], rows).astype(object),
            "grade": rng.integers(1, 4, rows),
            "town": rng.choice([f"town {n}" for n in range(120)], rows, p=towns / towns.sum()),
            "dose": np.where(np.arange(rows) < rows // 2, 1.125, 0.5) + rng.integers(0, 99, rows),
            "price": rng.integers(100, 3000, rows),
            "day": days,
            "code": [f"x{n:06}" for n in rng.permutation(rows)],
            "remark": rng.choice(["ok", "worn"], rows).astype(object),
            "year": np.sort(rng.choice([2, 9, 10, 11], rows)),
        }
    )
    for label in rng.choice(ODD_LABELS, 3, replace=False):
        frame.loc[rng.integers(100, rows - 100, 2), rng.choice(["kind", "remark"])] = label
    frame.loc[rows - 50 : rows - 44, "kind"] = "late"
    frame.loc[rows - 70, "grade"] = 7
    frame.loc[: rows // 8, "remark"] = None
    frame.loc[rng.random(rows) < 0.01, "dose"] = np.nan
    return frame


def as_text(frame, style):
    """As a program that quotes only where it must, and so not in the middle of a cell."""
    frame, separator = frame.copy(), style["separator"]
    frame["day"] = frame["day"].dt.strftime(style["dates"])
    frame["dose"] = [f"{x:g}".replace(".", style["mark"]) if x == x else "" for x in frame["dose"]]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=style["ending"])
    writer.writerows([frame.columns, *frame.fillna("").to_numpy().tolist()])
    return text.getvalue().replace('"12"" pipe"', '12" pipe')


def random_style(rng):
    separator = str(rng.choice([",", ";", "\t"]))
    return {
        "separator": separator,
        "mark": "," if separator == ";" else ".",
        "dates": str(rng.choice(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d"])),
        "ending": str(rng.choice(["\n", "\r\n"])),
    }


def random_parts(frame, rng):
    """Some are empty, and one has a single row."""
    cuts = rng.integers(0, len(frame), 10)
    cuts = np.sort([0, *cuts, cuts[0], cuts[1] + 1, len(frame)])
    return [frame.iloc[start:end] for start, end in pairwise(cuts)]


def one_file(frame, rng):
    style = random_style(rng)
    text, ending = as_text(frame, style), style["ending"]
    header, body = text.split(ending, 1)
    if rng.random() < 0.5:
        units = ["what", "rank", "where", "mg", "EUR", "when", "which", "words", "AD"]
        body = style["separator"].join(units) + ending + body
    if rng.random() < 0.5:
        body += style["separator"].join(["Total", *[""] * 3, "9", *[""] * 4]) + ending
    if rng.random() < 0.5:
        body += f"{ending}Source: our own stores{ending}"
    title = f"Stock of parts{ending}{ending}" if rng.random() < 0.5 else ""
    encoding = rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])
    Path("t.csv").write_bytes((title + header + ending + body).encode(encoding))
    return "t.csv"


def joined_files(frame, rng):
    style = random_style(rng)
    texts = [as_text(part, style) for part in random_parts(frame, rng)]
    Path("t.csv").write_bytes("".join(texts).encode())
    return "t.csv"


def text_parts(frame, rng):
    style = random_style(rng)
    Path("t").mkdir()
    Path("t/part.99.csv").touch()
    for number, part in enumerate(random_parts(frame, rng)):
        content = as_text(part, style).encode(rng.choice(["utf-8", "utf-8-sig"]))
        if rng.random() < 0.3:
            Path(f"t/part.{number}.csv.xz").write_bytes(lzma.compress(content, preset=0))
        else:
            Path(f"t/part.{number}.csv").write_bytes(content)
    return "t"


def parquet_parts(frame, rng):
    Path("t").mkdir()
    Path("t/_SUCCESS").write_text("done")
    for number, part in enumerate(random_parts(frame, rng)):
        if part["remark"].isna().all():  # as pandas has it, once it has read such a part from CSV
            part = part.assign(remark=np.nan)
        ending = rng.choice([".parquet", ".pq", "", ".snappy.parquet"])
        part.to_parquet(f"t/part-{number}{ending}", row_group_size=700)
    return "t"


def _partitioned(frame, write):
    """The rows of the last year lose it."""
    last = frame["year"] == frame["year"].max()
    frame["year"] = frame["year"].astype("Int64").mask(last)
    for year, part in frame.groupby("year", dropna=False):
        folder = Path(f"t/year={'__HIVE_DEFAULT_PARTITION__' if pd.isna(year) else year}")
        folder.mkdir(parents=True)
        write(part.drop(columns="year"), folder)
    return "t"


def parquet_partitions(frame, rng):
    return _partitioned(frame, lambda part, folder: part.to_parquet(folder / "000000_0"))


def text_partitions(frame, rng):
    style = random_style(rng)

    def write(part, folder):
        (folder / "data.csv").write_bytes(as_text(part, style).encode())

    return _partitioned(frame, write)


LAYOUTS = [one_file, joined_files, text_parts, parquet_parts, parquet_partitions, text_partitions]


def read(data, **settings):
    return prepared_table(data, TableSettings.pick({"cuts": CUTS, "numbers": "bins"} | settings))


def assert_same(table, other):
    assert table.variables == other.variables
    assert np.array_equal(table.codes, other.codes)

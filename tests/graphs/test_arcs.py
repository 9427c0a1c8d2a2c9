from pathlib import Path

import pandas as pd
import pytest

import islands
from islands.networks.given_graphs import graph_in
from islands.tables.writing import format_rows


def test_names_survive_the_file_and_are_never_formulas():
    arcs = [("=1+1", "@x"), ("'=quoted", "-1"), ('"a" -> b, c', "âge band"), ("-x", "'plain")]
    Path("arcs.csv").write_text(format_rows(("from", "to"), arcs))
    assert graph_in("arcs.csv").pairs == arcs
    cells = pd.read_csv("arcs.csv", dtype=str).to_numpy().ravel()
    assert [cell for cell in cells if cell[0] in "=+-@"] == ["-1"]


@pytest.mark.parametrize(
    "text", ["\ufefffrom;to\r\na;b\r\n", "To, From\nb, a\n\n", '"","from","to"\n"1","a","b"\n']
)
def test_arc_files_as_people_save_them(text):
    Path("arcs.csv").write_text(text)
    assert graph_in("arcs.csv").pairs == [("a", "b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n", "must start with the header from,to"),
        ("from,to\nrain\n", "Row 2 .* has 1 cells"),
        ("from,to\nrain,wte\n", "no column 'wte'.*Did you mean 'wet'"),
        ("from,to\nrain,wet\nwet,wet\n", "form a cycle: 'wet' -> "),
    ],
)
def test_bad_arcs_are_named(text, message):
    Path("arcs.csv").write_text(text)
    with pytest.raises(islands.InputError, match=message):
        islands.score(pd.DataFrame({"rain": [0, 1], "wet": [0, 1]}), "arcs.csv")

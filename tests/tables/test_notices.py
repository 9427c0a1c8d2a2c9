import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.preparation.prepare import prepared_table
from islands.settings.as_flags import with_flags
from tests.support import ROOT, islands_command


@pytest.fixture
def numbers():
    frame = pd.DataFrame(np.random.default_rng(0).random((100, 40))).add_prefix("x")
    frame.iloc[::2, 39] = np.nan
    return frame


def test_dropped_rows_come_first_and_like_notices_are_one_line(numbers, caplog):
    result = islands.learn(numbers, method="mwst", missing="drop", bins=3)
    rows, binned = caplog.messages[:2]
    assert rows.startswith("50 gaps in 50 of 100 rows go")
    assert binned.startswith("40 columns ('x0', 'x1', ")
    assert "`bins=`" in binned
    assert "--" not in rows + binned
    assert str(result.notes[0]) == rows
    assert sum("binned" in note.text for note in result.notes) == 40


def test_many_columns_that_may_be_clusters_share_a_notice(caplog):
    labels = np.random.default_rng(0).choice([f"kind {n}" for n in range(25)], (1000, 6))
    frame = pd.DataFrame(labels).add_prefix("x")
    islands.learn(frame, bootstrap=0)
    [doubt] = [line for line in caplog.messages if "whose each row" in line]
    assert doubt.startswith("6 columns ('x0', 'x1', ")
    assert sum("whose each row" in note.text for note in islands.inspect(frame).notes) == 6


def test_every_skipped_row_is_told(numbers, caplog):
    titles = "".join(f"Title {line}\n" for line in range(3))
    Path("table.csv").write_text(f"{titles}{numbers.to_csv(index=False)}Total{',' * 39}\n")
    islands.learn("table.csv", method="mwst", missing="drop", bins=3)
    assert [line.split()[0] for line in caplog.messages[:6]] == ["50", *["Skipped"] * 4, "40"]


def test_the_command_line_sees_flags(numbers):
    numbers.assign(asked=["?", "a"] * 50).to_csv("table.csv", index=False)
    told = islands_command(
        "learn", "table.csv", "--method=mwst", "--missing=drop", "--bins=3"
    ).stderr
    assert "--missing changes that." in told
    assert "--bins, --cuts or --categorical" in told
    assert "=`" not in told


@pytest.mark.parametrize(
    ("keyword", "flag"),
    [
        ("`max_cells=`", "--max-cells"),
        ("`overwrite=True`", "--overwrite"),
        ('`score="aic"`', "--score aic"),
        ('`na=["?"]`', "--na '?'"),
        ("`max_parents=2`", "--max-parents 2"),
        ("`ray start --head`", "`ray start --head`"),
    ],
)
def test_a_keyword_becomes_its_flag(keyword, flag):
    assert with_flags(f"Give {keyword}.") == f"Give {flag}."


def test_the_librarys_messages_name_no_flags_of_ours():
    flags = {f"--{name.replace('_', '-')}" for name in islands.learn.__signature__.parameters}
    assert "--max-cells" in flags
    for path in (ROOT / "islands").rglob("*.py"):
        text = re.sub(r'(?s)""".*?"""|#[^\n]*', "", path.read_text())
        assert path.name == "repeating.py" or not flags & set(re.findall(r"--[a-z-]+", text)), path


@pytest.mark.parametrize(("name", "is_named"), [("finalwgt", True), ("weight", False)])
def test_a_column_that_is_named_like_survey_weights_is_pointed_out(name, is_named):
    rows = pd.DataFrame({name: [1.5 + n for n in range(60)], "a": ["x", "y"] * 30}).sample(
        frac=1, random_state=0
    )
    notes = prepared_table(rows).notes
    assert any(f'`weights="{name}"`' in note.text for note in notes) == is_named

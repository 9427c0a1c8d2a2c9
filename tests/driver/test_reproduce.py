from pathlib import Path

import pandas as pd
import pytest

import islands


@pytest.mark.slow
def test_the_chapters_protocol_runs_and_continues_after_an_interruption(cli):
    command = ("reproduce", "insurance", "--samples=1", "--out=out")
    assert "## Generations to the best network" in cli(*command)
    means = pd.read_csv("out/means.csv", index_col=["method", "rows"])
    assert len(means) == 11 * 4
    assert means.gap["ga", 2000] < 0.04 < means.gap["mwst", 2000]

    journal = Path("out/runs.jsonl")
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(lines[:-2]) + lines[-2][:30])
    cli(*command)
    assert journal.read_text().splitlines(keepends=True)[:-2] == lines[:-2]
    again = pd.read_csv("out/means.csv", index_col=["method", "rows"])
    assert again.drop(columns="seconds").equals(means.drop(columns="seconds"))
    with pytest.raises(islands.InputError, match="another experiment or seed"):
        cli(*command, "--seed=1")


def test_the_asia_experiment_reports_each_model_and_both_dendrograms(cli):
    report = cli("reproduce", "asia", "--samples=1", "--out=out")
    assert report.count("| Ensemble, Bayesian rule |") == 2
    assert len(list(Path("out").glob("dendrogram-*.svg"))) == 2

"""What makes Python pleasant: frames, progress, pointers to our names, and the example notebook."""

import io
import logging
import shutil
import sys

import nbclient
import nbformat
import pytest

import islands
from islands.search import status_line
from tests.support import ROOT, linear_frame

ASIA = islands.load("asia")


def test_answers_become_labelled_frames():
    result = islands.learn(rows := ASIA.sample(500), generations=5, bootstrap=3, address="none")
    strengths = islands.to_frame(result.confidence)
    assert strengths.pop("verdict").tolist() == result.confidence.verdicts
    assert list(strengths.itertuples(index=False, name=None)) == result.confidence.strengths
    assert list(strengths) == ["parent", "child", "strength", "direction"]
    assert islands.to_frame(result.history).best_score.iloc[-1] == result.score
    answer = result.bootstrap.query("lung")
    assert tuple(islands.to_frame(answer).loc["yes"]) == (answer["yes"], *answer.intervals["yes"])
    assert islands.to_frame(ASIA.marginals()).probability["lung", "yes"] == pytest.approx(0.055)
    both = islands.to_frame(ASIA.joint(["smoke", "lung"])).probability
    assert both["yes", "yes"] == pytest.approx(0.05)
    judged = islands.cross_validate(rows, ["mwst", "gs"], folds=2, address="none")
    assert islands.to_frame(judged).arcs["mwst", "bic"] == next(
        v.arcs for v in judged if v.method == "mwst"
    )
    with pytest.raises(islands.InputError, match="bootstrap="):
        islands.to_frame(None)


def test_an_inspection_and_continuous_answers_as_frames():
    seen = islands.to_frame(islands.inspect(ROOT / "examples/survey.csv"))
    assert (seen.gaps["bmi"], seen.states["sex"], seen.used["id"]) == (133, ["f", "m"], False)
    network = islands.fit(linear_frame(0, 2, discrete=1), [], numbers="continuous")
    frame = islands.to_frame(network.marginals())
    assert frame.value["v000", "mean"] == network.query("v000")["mean"]
    assert frame.probability["v001"].sum() == pytest.approx(1)


def test_a_probability_table_is_labelled():
    table = ASIA.probability_table("dysp")
    assert (table.index.names, table.columns.name) == (ASIA.parents("dysp"), "dysp")
    for given, row in table.iterrows():
        evidence = dict(zip(table.index.names, given, strict=True))
        assert row.to_dict() == pytest.approx(ASIA.query("dysp", evidence))
    with pytest.raises(AttributeError, match="one of its `members`"):
        islands.Ensemble([ASIA]).probability_table("dysp")
    assert ASIA.probability_table("smoke").to_dict("records") == [{"yes": 0.5, "no": 0.5}]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("random_state", "seed"),
        ("blacklist", "forbid"),
        ("whitelist", "require"),
        ("n_jobs", "islands"),
    ],
)
def test_other_libraries_names_point_to_ours(theirs, ours):
    for call in (islands.learn, islands.cross_validate):
        with pytest.raises(islands.InputError, match=f"'{theirs}'. Here that is `{ours}=`"):
            call(ASIA.sample(50), **{theirs: 1})


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_in_a_terminal_unless_it_is_silenced(monkeypatch, caplog):
    def shown(stream=Terminal, **options):
        monkeypatch.setattr(sys, "stderr", stream())
        islands.learn(ASIA.sample(200), generations=3, address="none", **options)
        return sys.stderr.getvalue()

    monkeypatch.setattr(status_line, "_PATIENT_SECONDS", 0)
    assert "\rgeneration 3, best" in (text := shown())
    assert text.endswith(" \r")  # it is wiped at the end
    assert shown(progress=False) == shown(on_progress=id) == shown(io.StringIO) == ""
    caplog.set_level(logging.ERROR, "islands")
    assert shown() == ""


@pytest.mark.slow
def test_the_example_notebook_runs_draws_and_shows_progress():
    shutil.copytree(ROOT / "examples", "examples")
    notebook = nbformat.read("examples/tour.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("islands.learn('alarm.csv', time_limit=3);"))
    nbclient.NotebookClient(
        notebook, timeout=600, resources={"metadata": {"path": "examples"}}
    ).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/svg+xml" in output.get("data", ()) for output in outputs) == 2
    assert "generation" in "".join(output.get("text", "") for output in notebook.cells[-1].outputs)

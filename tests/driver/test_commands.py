"""The commands that work on tables, graphs and networks."""

import json
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import islands
from tests.support import ALARM, COMMAND, islands_command


def test_sample_fit_predict_evaluate_convert_compare(cli):
    cli("sample", "asia", "--rows=3000", "--seed=1", "--out=rows.csv.gz")
    cli("fit", "rows.csv.gz", "asia", "--out=fitted.json")
    cli("convert", "fitted.json", "fitted.net")
    assert json.loads(cli("compare", "fitted.net", "asia", "--json"))["distance"] == 0
    cli("predict", "fitted.net", "rows.csv.gz", "--target=lung", "--out=lung.tsv")
    right = pd.read_csv("lung.tsv", sep="\t").lung == pd.read_csv("rows.csv.gz").lung
    figures = json.loads(cli("evaluate", "fitted.net", "rows.csv.gz", "--target=lung", "--json"))
    assert figures["accuracy"] == pytest.approx(right.mean())
    assert figures["log_likelihood_per_row"] == pytest.approx(-2.24, abs=0.08)


def test_query_takes_evidence_interventions_and_states_with_an_equals_sign(cli):
    answer = cli("query", "asia", "--target=lung", "--do=smoke=yes", "--json")
    assert json.loads(answer)["lung"] == pytest.approx({"yes": 0.1, "no": 0.9})
    frame = pd.DataFrame({"age": [20, 60], "ill": ["no", "yes"]})
    islands.fit(frame, [("age", "ill")], cuts={"age": [40]}, smoothing=0).save("n.json")
    for evidence in ("age=<=40", "age=33.5"):
        assert "1.0000  no" in cli("query", "n.json", "--target=ill", "--evidence", evidence)


def test_query_takes_sets_and_ranges_and_answers_jointly(cli):
    frame = pd.DataFrame({"age": [20, 50, 70, 70], "ward": ["a", "b", "a|b", "b"]})
    network = islands.fit(frame, [("age", "ward")], cuts={"age": [40, 60]})
    network.save("n.json")
    for text, value in [
        ("age=40..60", 50),
        ("age=..60", islands.Range(high=60)),
        ("age=40..", islands.Range(40)),
        ("ward=a|b", "a|b"),
        ("ward=b | a", ["a", "b"]),
    ]:
        answer = json.loads(cli("query", "n.json", "--evidence", text, "--json"))
        expected = network.marginals(evidence={text.partition("=")[0]: value})
        assert answer == {name: pytest.approx(each) for name, each in expected.items()}
    asked = "query", "asia", "--target=lung", "--target=tub", "--evidence=either=yes"
    assert "lung, tub\n  0.0088  yes, yes\n" in cli(*asked, "--joint")
    assert json.loads(cli(*asked, "--joint", "--json"))["joint"][1]["states"] == ["yes", "no"]
    assert cli(*asked, "--most-probable") == "lung = yes\ntub = no\nProbability 0.8396\n"
    found = json.loads(cli(*asked, "--most-probable", "--json"))
    assert (found["states"], found["exact"]) == ({"lung": "yes", "tub": "no"}, True)


@pytest.mark.parametrize("out", ["filled.csv", "filled.parquet"])
def test_a_filled_table_reads_back_without_gaps(cli, out):
    Path("t.csv").write_text("age,ill\n20,no\n25.5,no\n60,yes\n65,yes\n,yes\n30,\n")
    islands.fit("t.csv", [("age", "ill")], cuts={"age": [40]}).save("n.json")
    cli("fill", "n.json", "t.csv", "--out", out)
    filled = (pd.read_csv if out.endswith("csv") else pd.read_parquet)(out)
    assert (filled.age[1], filled.age[4], filled.ill[5]) == ("25.5", ">40", "no")
    assert json.loads(cli("evaluate", "n.json", out, "--target=age", "--json"))["accuracy"] == 1


def test_written_cells_are_never_formulas_and_read_back(cli):
    network = islands.Network.from_tables({"=x": ["=1+1", "@a"]}, {}, {"=x": [0.5, 0.5]})
    network.save("n.json")
    cli("sample", "n.json", "--rows=20", "--out=rows.csv")
    assert set(Path("rows.csv").read_text().split()) == {"'=x", "'=1+1", "'@a"}
    assert islands.inspect("rows.csv").states == network.states


def test_names_cannot_act_on_the_terminal(cli):
    Path("t.csv").write_text("\x1b[2Ja,b\n" + "\x1b[1mx,y\nz,z\n" * 20)
    shown = cli("inspect", "t.csv") + cli("learn", "t.csv", "--method=gs", "--out=run")
    shown += cli("query", "run")
    assert "\\x1b[2Ja" in shown
    assert "\x1b" not in shown


def test_validate_lists_every_pair(cli):
    rows = cli("validate", ALARM, "--methods=mwst,gs", "--scores=bic,aic", "--folds=2", "--json")
    assert [row["method"] for row in json.loads(rows)] == ["gs", "gs", "mwst", "mwst"]


def test_quiet_says_nothing_but_the_result():
    learned = islands_command("learn", ALARM, "--method=mwst", "--quiet")
    assert (learned.stderr, learned.stdout[:3]) == ("", "bic")


def test_the_library_never_prints(capsys):
    islands.learn(ALARM, generations=2)
    assert capsys.readouterr() == ("", "")


def test_version_and_completion(cli):
    assert islands.__version__ in cli("--version")
    script = f"""eval "$({COMMAND} completion bash)"
    COMP_WORDS=(islands learn --method k2); COMP_CWORD=3
    _islands_completion {COMMAND}; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True) == "k2-t k2-r\n"

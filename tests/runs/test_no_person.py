"""No file of a result names a person, or has a label that would pick one out."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.storage.packing import unpack
from tests.support import INPUTS, blanked

SECRET = "qzx"  # in every id and every rare label, and in nothing else
BRIEF = {"generations": 5, "address": "none"}
KINDS = {
    "plain": {},
    "score": {"aim": "score"},
    "bins": {"numbers": "bins", "merge_case": True},
    "continuous": {"numbers": "continuous", "missing": "drop"},
    "baseline": {"method": "gs", "generations": None},
    "bootstrap": {"bootstrap": 2},
    "ensemble": {"aim": "score", "ensemble": 2},
    "prediction": {"aim": "prediction", "ensemble": 2},
    "hidden causes": {"hidden_causes": True},
    "subjects": {"subject": "patient_id"},
    "dynamic": {"subject": "patient_id", "time": "visit", "lags": 1},
    "weights": {"weights": "visit"},
}


def clinic(people=60, visits=6):
    rng, rows = np.random.default_rng(0), people * visits
    who = np.arange(people).repeat(visits)
    level = rng.normal(size=people)[who]
    frame = pd.DataFrame(
        {
            "patient_id": [f"{SECRET}-{each:03}" for each in who],
            "alias": [f"Ann {SECRET}{each}" for each in who],
            "visit": np.tile(np.arange(1, visits + 1), people),
            "test": np.where(level + rng.normal(size=rows) > 0, "pos", "neg"),
            "bp": (120 + 9 * level + rng.normal(0, 5, rows)).round(1).astype(str),
            "drug": rng.choice(["aspirin", "statin", "none"], rows),
        }
    )
    frame.loc[20:66, "drug"] = [f"{SECRET} drug {n // 2}" for n in range(47)]
    frame.loc[67, "drug"] = f"{SECRET} DRUG 1"
    frame.loc[70, "bp"] = f"ask {SECRET}"
    return frame


def saved(frame):
    """With names above and below the table too."""
    text = frame.to_csv(index=False)
    empty = "," * (frame.shape[1] - 1)
    Path("t.csv").write_text(f"Ward of Dr {SECRET}\n{text}Checked by {SECRET}{empty}\n")
    return "t.csv"


def texts_in(value):
    if isinstance(value, bytes) and b"sha256" in value[:60]:
        value = unpack(value, "a packed part")
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return " ".join(map(texts_in, value))
    return str(value) if isinstance(value, str | bytes) else ""


def files_with(secret, folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert len(paths) > 5
    return [path.name for path in paths if secret in texts_in(path.read_bytes()).lower()]


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_of_run_stores_an_id_or_a_rare_label(kind):
    frame = clinic()
    frame[["test"]] = blanked(frame[["test"]], 0.03)
    first = islands.learn(saved(frame), out="run", checkpoint_every=0, **BRIEF | KINDS[kind])
    assert first.network.states["drug"] == ["aspirin", "none", "statin", "(rare)"]
    assert files_with(SECRET, "run") == []
    assert islands.resume("run", address="none").score == first.score
    assert files_with(SECRET, "run") == []


def test_the_search_for_secrets_would_find_one():
    islands.learn(saved(clinic()), out="run", categorical="drug", **BRIEF)
    assert {"network.json", "report.html", "settings.json"} <= {*files_with(SECRET, "run")}


def test_nor_does_a_tall_run_a_fit_or_the_report_of_an_effect(cli):
    tall = pd.concat([clinic(), *[clinic()[100:]] * 50]).drop(columns=["patient_id", "alias"])
    islands.learn(saved(tall), out="all/tall", max_rows=10_000, **BRIEF)
    islands.learn(saved(clinic()), out="all/run", tiers=[["drug"], ["bp"], ["test"]], **BRIEF)
    cli("fit", "t.csv", "all/run/arcs.csv", "--bootstrap=2", "--out=all/fit.json")
    cli("fit", "t.csv", "all/run", "--out=all/fit.xmlbif")
    asked = "--cause=drug", "--from=none", "--to=statin", "--target=bp"
    cli("effect", "all/run", *asked, "--report=all/effect.html")
    cli("sample", "all/run", "--rows=500", "--out=all/drawn.csv")
    assert files_with(SECRET, "all") == []


@pytest.mark.ray
def test_nor_does_a_job(monkeypatch):
    monkeypatch.setenv("ISLANDS_STORE", str(Path("store").absolute()))
    with islands.Client("local") as client:
        client.submit(saved(clinic()), generations=5, checkpoint_every=0).result()
    assert files_with(SECRET, "store") == []


def test_ids_that_only_some_rows_repeat_are_no_variable():
    result = islands.learn(INPUTS / "patient-ids.csv", out="run", **BRIEF)
    assert result.network.variables == ["bp", "test"]
    assert files_with("p-0", "run") == []


@pytest.mark.parametrize("people", [2, 5, 18, 40])
@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("id", "{}"),
        ("PatientID", "{}"),
        ("Subject No.", "a{}"),
        ("driver_id", "r{}"),
        ("Name of patient", "Ann {}"),
        ("idno", "{}"),
        ("No. patient", "10{}"),
        ("Student", "{}"),
        ("MRN", "88120{}"),
        ("participant", "{}"),
        ("name", "Ann {}"),
        ("who", "patient {}"),
        ("contact", "ann{}@example.org"),
    ],
)
@pytest.mark.parametrize("as_categories", [False, True])
def test_an_id_is_no_variable_however_few_the_people(people, name, label, as_categories):
    if people == 2 and name not in ("id", "PatientID", "Subject No.", "driver_id"):
        people = 3  # two values might be patients and controls
    rng, who = np.random.default_rng(0), np.arange(1, people + 1).repeat(12)
    ids = pd.Series(map(label.format, who), dtype="category" if as_categories else str)
    frame = pd.DataFrame(
        {name: ids, "x": rng.normal(size=len(who)), "y": rng.normal(size=len(who))}
    )
    assert [*islands.inspect(frame).states] == ["x", "y"]
    assert islands.fit(frame, []).variables == ["x", "y"]
    assert len(islands.inspect(frame, categorical=name).states[name]) == people


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("treatment_id", [1, 2, 3]),
        ("drug_id", [1, 2, 3]),
        ("childNum", range(1, 9)),
        ("source", ["Study 1", "Study 2", "Study 3"]),
        ("dogs", range(5)),
        ("num_employee", ["1-9", "10-49", "50+"]),
        ("no_dog", ["yes", "no"]),
        ("number of person", range(1, 7)),
        ("nopt", ["x_120", "x120_135", "x135_150"]),
        ("has_id", ["yes", "no"]),
        ("patient", ["case", "control"]),
        ("patient_age", range(20, 80)),
        ("subjective_health", range(1, 6)),
        ("PID", range(7)),
        ("humid", range(40)),
        ("job", [f"job{n}" for n in range(40)]),
    ],
)
def test_a_column_that_is_only_named_like_one_stays(name, labels):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(labels, 1000), "x": rng.normal(size=1000)})
    assert name in islands.inspect(frame).states


@pytest.mark.parametrize("seed", range(5))
def test_the_numbers_show_whether_num_means_which_one_or_how_many(seed):
    rng = np.random.default_rng(seed)

    def is_variable(numbers):
        frame = pd.DataFrame({"num_employee": numbers, "x": rng.normal(size=len(numbers))})
        return "num_employee" in islands.inspect(frame).states

    assert is_variable(rng.poisson(8, 300))
    assert is_variable(rng.lognormal(4, 1.5, 200).astype(int))
    visits = rng.integers(1, 9, 40)
    assert not is_variable(np.arange(40).repeat(visits))
    assert not is_variable(rng.integers(10**5, 10**6, 40).repeat(visits))


def test_yes_and_no_are_no_people_even_if_each_has_half_of_the_rows():
    frame = pd.DataFrame({"no_dog": ["yes", "no"] * 50, "x": range(100)})
    assert "no_dog" in islands.inspect(frame).states


def test_an_id_in_a_tier_is_no_variable_and_one_in_a_graph_is_refused_with_the_way_to_keep_it():
    plain = islands.learn(clinic(), tiers=[["drug"], ["bp"]], **BRIEF)
    named = islands.learn(clinic(), tiers=[["patient_id", "drug"], ["bp"]], **BRIEF)
    assert (named.variables, named.config) == (plain.variables, plain.config)
    with pytest.raises(islands.InputError, match=r"'patient_id' looks like an identifier.*categor"):
        islands.learn(clinic(), require=[("patient_id", "bp")], **BRIEF)


def test_the_unused_categories_of_a_frame_are_not_kept():
    drugs = clinic()["drug"].astype("category")
    frame = pd.DataFrame({"drug": drugs})[100:]
    assert islands.inspect(frame).states["drug"] == ["aspirin", "none", "statin", "(rare)"]


def test_a_network_reads_the_rows_that_it_learned_from_and_refuses_a_typing_error(caplog):
    frame = clinic()
    network = islands.fit(frame, [("drug", "test"), ("bp", "test")])
    assert f"'ask {SECRET}'" in caplog.text  # the user is told, though the network is not
    chances = network.predict_proba(frame, "test")["pos"]
    assert chances[70] == pytest.approx(
        network.query("test", {"drug": frame.drug[70]})["pos"], 0.05
    )
    evidence = {"drug": "(rare)", "bp": float(frame.bp[20])}
    assert chances[20] == pytest.approx(network.query("test", evidence)["pos"])
    assert network.fill(frame).drug.equals(frame.drug)
    with pytest.raises(islands.InputError, match=r"no state 'asprin'.*give '\(rare\)'"):
        network.query("test", {"drug": "asprin"})


def test_a_classifier_keeps_all_its_classes():
    from islands.sklearn import BayesianNetworkClassifier

    frame = clinic()
    model = BayesianNetworkClassifier(generations=2).fit(
        frame[["test"]], frame["drug"].rename("id")
    )
    assert model.predict_proba(frame[["test"]]).shape == (len(frame), frame["drug"].nunique())


@pytest.mark.parametrize("max_rows", [10_000, 10**6])
@pytest.mark.parametrize("aim", ["structure", "score"])
def test_a_label_is_rare_if_few_people_have_it_however_many_rows_they_have(max_rows, aim):
    rng, who = np.random.default_rng(0), np.arange(1500).repeat(8)
    jobs = rng.choice([f"job {n}" for n in range(30)], 1500).astype(object)[who]
    jobs[who == 7], jobs[0] = SECRET, "job 29"
    frame = pd.DataFrame({"id": who, "job": jobs, "well": rng.choice(["y", "n"], len(who))})
    result = islands.learn(
        frame.sample(frac=1, random_state=0), max_rows=max_rows, aim=aim, **BRIEF
    )
    assert result.network.states["job"][-2:] == ["job 9", "(rare)"]


def test_the_value_labels_of_a_statistics_file_are_pooled_too():
    frame = clinic()[["drug", "alias"]].astype("category")
    frame.assign(alias=pd.Categorical(map(f"{SECRET} {{}}x".format, frame.index))).to_stata("t.dta")
    assert islands.inspect("t.dta", drop="index").states == {
        "drug": ["aspirin", "none", "statin", "(rare)"]
    }

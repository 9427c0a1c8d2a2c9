"""What each format version stored must go on opening. Add fixtures; never edit them."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import islands
from islands.preparation.rows import trend_and_season
from tests.support import ROOT

FOLDERS = sorted(ROOT.glob("tests/fixtures/v*/*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "run")


def test_a_result_and_its_networks_open_whole(folder):
    stored, result = json.loads((folder / "result.json").read_text()), islands.Result.load(folder)
    assert (result.score, result.config) == (stored["score"], stored["config"])
    assert result.network.arcs == result.arcs == list(map(tuple, stored["arcs"]))
    assert len(result.history) == len(pd.read_csv(folder / "history.csv"))
    assert len(result.optima) == len(json.loads((folder / "optima.json").read_text())["optima"])
    assert bool(result.ensemble) == (folder / "ensemble.json").exists()
    assert bool(result.confidence) == (folder / "consensus.json").exists()
    assert bool(result.bootstrap) == (folder / "bootstrap.json").exists()
    assert result.intervened == stored.get("intervened", [])
    for variable in json.loads((folder / "network.json").read_text())["variables"]:
        if "coefficients" in variable:
            estimates = result.network.coefficients(variable["name"]).estimate
            assert estimates.tolist() == np.ravel(variable["coefficients"]).tolist()
        else:
            table = result.network.probabilities(variable["name"])
            assert table.reshape(-1, table.shape[-1]).tolist() == variable["probabilities"]
    assert sum(islands.load(folder).query("smoker", {"age": 67}).values()) == pytest.approx(1)


def test_a_checkpoint_resumes(folder):
    before = islands.Result.load(folder)
    rows = next(folder.glob("rows.csv"), None)  # from version 3 on, a finished run has none
    after = islands.resume(folder, data=rows, generations=before.generations + 20, address="none")
    assert after.generations == before.generations + 20
    assert after.score >= before.score
    assert after.history[0] == before.history[0]  # its time shows that it did not start again


def test_a_panels_rows_are_read_again_though_a_later_version_finds_other_trends(monkeypatch):
    rng = np.random.default_rng(0)
    unit, year = np.divmod(np.arange(100 * 12), 12)
    x, noise = rng.normal(size=(2, len(year)))
    columns = {"unit": unit, "year": year, "x": x, "y": x + abs(year - 6) + noise}
    pd.DataFrame(columns).to_csv("rows.csv", index=False)
    with monkeypatch.context() as earlier:
        earlier.setattr(trend_and_season, "_STEPS_PER_TERM", 1)
        result = islands.learn("rows.csv", subject="unit", time="year", address="none", out="run")
    assert any(variable.rhythms for variable in result.network.blend.variables)
    assert islands.effect("run", "x", 0, 1, "y", horizon=1).effect == pytest.approx(1, abs=0.1)
    assert islands.resume("run", generations=40, address="none").score >= result.score

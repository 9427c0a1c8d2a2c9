"""The plain command, on numbers of every shape."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import islands
from islands.preparation.polychoric import towards_polychoric
from islands.result.repeating import repeat_command
from islands.runs.plan import plan_run
from scripts.synthetic import SHAPES, shaped_sample
from tests.support import blanked, outcome


def learned(rows, **settings):
    return islands.learn(rows, address="none", **{"generations": 4} | settings)


def joined(result):
    return {frozenset(arc) for arc in result.arcs}


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    z, noise = rng.normal(size=1500), lambda: rng.normal(size=1500)
    dose, region = rng.uniform(0, 10, 1500), rng.integers(8, size=1500)
    return pd.DataFrame(
        {
            "height": 170 + 9 * z,
            "income": np.exp(z + noise()),
            "visits": np.floor(np.exp(z + noise())).astype(int),
            "mood": 1 + np.searchsorted([-1.5, -0.5, 0.5, 1.5], z + noise()),
            "share": stats.norm.cdf(z + noise()),
            "pay": (z + noise()).clip(0) * 1000,
            "dose": dose,
            "level": dose + 0.3 * noise(),
            "age": (age := noise()),
            "risk": age**2 + 0.5 * noise(),
            "region": region + 1,
            "rent": np.array([0, 3, -2, 2, -3, 1, -1, 0])[region] + noise(),
            "grade": pd.cut(z + noise(), [-9, -1, 0, 1, 9], labels=["d", "c", "b", "a"]),
        }
    )


@pytest.fixture(scope="module")
def network(study):
    return learned(study).network


def test_each_column_is_taken_for_what_it_is(study, cli):
    kinds = {
        name: kind.removesuffix(", curved") for name, kind in islands.inspect(study).kinds.items()
    }
    assert (
        kinds.items()
        >= {
            "height": "measurement, in its own units",
            "dose": "measurement, in its own units",
            "income": "measurement, on ranks",
            "visits": "count with many zeros",
            "pay": "measurement with many zeros",
            "share": "proportion, on ranks",
            "mood": "ordered scale",
            "grade": "ordered scale",
            "region": "labels",
        }.items()
    )
    curved = {name for name, kind in islands.inspect(study).kinds.items() if "curved" in kind}
    assert {"age", "risk"} <= curved and "dose" not in curved
    study.to_csv("rows.csv", index=False)
    assert "count with many zeros" in cli("inspect", "rows.csv")


def test_the_user_overrules_any_choice_and_the_report_repeats_that(study, cli):
    study.to_csv("rows.csv", index=False)
    shapes = (
        "--shape",
        "income",
        "units",
        "--shape",
        "region",
        "ordered",
        "--shape",
        "age",
        "straight",
    )
    cli("learn", "rows.csv", *shapes, "--generations=2", "--address=none", "--out=run")
    result = islands.Result.load("run")
    kinds = islands.inspect(study, config="run/result.json").kinds
    assert "own units" in kinds["income"] and "ordered" in kinds["region"]
    assert "curved" not in kinds["age"]
    assert "--shape income units" in repeat_command(result)
    for wrong in {"height": "count"}, {"age": ["ranks", "units"]}, {"age": "wavy"}, {"no": "ranks"}:
        with pytest.raises(islands.InputError):
            islands.inspect(study, shapes=wrong)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_shape_misleads_it(shape):
    rows, arcs = shaped_sample(shape, 12, 3000, seed=11)
    assert len(joined(learned(rows)) ^ set(map(frozenset, arcs))) <= 3


def test_a_weak_straight_arc_is_kept_beside_a_curve():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 4000))
    rows = pd.DataFrame({"a": a, "b": b + a**2, "c": c, "d": d + 0.1 * c})
    assert joined(learned(rows)) == {frozenset("ab"), frozenset("cd")}


def test_a_coarse_variable_between_two_strongly_tied_ones_makes_no_third_arc():
    a, b, c = np.random.default_rng(0).normal(size=(3, 5000))
    rows = pd.DataFrame({"a": a, "b": (b := a + 0.5 * b), "c": b + 0.5 * c})
    rows = np.floor(np.exp(rows.assign(b=rows.b - 0.3))).astype(int)
    assert joined(learned(rows)) == {frozenset("ab"), frozenset("bc")}


def test_sharpening_goes_most_of_the_way_to_the_correlation_behind_two_scales():
    a, b = np.random.default_rng(0).normal(size=(2, 100_000))
    cells = 1.0 * np.searchsorted([0, 1], [a, 0.6 * a + 0.8 * b])
    counts = np.ones(cells.shape[1], int)
    seen, centred = np.corrcoef(cells), cells - cells.mean(axis=1, keepdims=True)
    raised = towards_polychoric(seen, dict(enumerate(centred)), counts, len(counts))
    assert raised[0, 1] == pytest.approx(0.3 * seen[0, 1] + 0.7 * 0.6, abs=0.01)


def test_a_skewed_number_and_its_curves_give_samples_like_the_rows():
    rng = np.random.default_rng(0)
    a, b = rng.lognormal(0, 1, 1500), rng.normal(size=1500)
    rows = pd.DataFrame({"a": a, "b": b, "c": b + 0.1 * rng.normal(size=1500)})
    rows["y"] = 50 + a + np.sin(2 * b) * (rows.c - b) * 30 + rng.normal(size=1500)
    drawn = islands.fit(rows, [(name, "y") for name in "abc"]).sample(20_000)  # b and c come apart
    assert (drawn.a == 0).mean() < 0.01
    assert rows.y.min() - 10 < drawn.y.quantile(0.01) < drawn.y.quantile(0.99) < rows.y.max() + 10


def test_the_order_of_rows_and_columns_changes_nothing(study):
    other = study.sample(frac=1, random_state=0).iloc[:, ::-1]
    assert learned(other).arcs == learned(study).arcs
    assert outcome(learned(study)) == outcome(learned(study))


@pytest.mark.parametrize("draw", ["standard_normal", "standard_cauchy", "labels"])
def test_noise_gives_next_to_no_arcs_with_or_without_weights(draw):
    rng = np.random.default_rng(0)
    cells = getattr(rng, draw, lambda size: rng.choice(["a", "b", "c"], size))
    assert len(learned(cells((64, 200))).arcs) <= 3
    rows = pd.DataFrame(cells((1000, 15))).assign(w=rng.lognormal(0, 1.2, 1000))
    assert learned(rows, weights="w").arcs == []
    assert len(islands.learn(rows, weights="w", method="pc", address="none").arcs) <= 10


def test_samples_and_answers_keep_to_each_columns_bounds(study, network):
    drawn = network.sample(20_000)
    assert (drawn.visits % 1 == 0).all() and drawn.share.between(0, 1).all()
    assert drawn[["visits", "pay", "income"]].min().min() >= 0
    for name in "visits", "pay":
        assert (drawn[name] == 0).mean() == pytest.approx((study[name] == 0).mean(), abs=0.03)
        assert network.query(name, {"height": 150})["2.5%"] == pytest.approx(0, abs=1e-6)
    filled = network.fill(blanked(study[:60], 0.1), draw=False)
    assert (filled.visits % 1 == 0).all() and filled.notna().all(axis=None)


@pytest.mark.parametrize("name", ["income", "risk", "mood"])
def test_intervals_hold_their_share_of_new_rows(study, name):
    model, new = learned(study[:1000]).network, study[1000:]
    ends = model.predict_summary(new, name, [0.05, 0.95])
    assert 0.86 < new[name].between(ends["5%"], ends["95%"]).mean() < 0.96


def test_curves_and_products_are_fitted_only_where_they_predict():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 3000))
    rows = pd.DataFrame({"a": a, "b": b, "bent": a * b + np.sin(2 * a), "flat": a - b})
    rows[["bent", "flat"]] += 0.3 * noise[:, None]
    arcs = [(parent, child) for parent in "ab" for child in ("bent", "flat")]
    for training in rows[:2000], blanked(rows[:2000], 0.05):
        model = islands.fit(training, arcs, shapes={"bent": "units"})
        assert model.evaluate(rows[2000:].drop(columns="flat"), "bent")["rmse"] < 0.42
        assert "s(a) * s(b)" in model.coefficients("bent").index
        assert list(model.coefficients("flat").index) == ["(intercept)", "a", "b"]


def test_an_ordered_regression_agrees_with_a_general_optimiser():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    y = np.searchsorted([-1, 0.5, 2], 1.5 * x + rng.logistic(size=3000))

    def loss(numbers):
        ends = np.array([-np.inf, *numbers[1:], np.inf])
        upper, lower = (special.expit(ends[at] - numbers[0] * x) for at in (y + 1, y))
        return -np.log((upper - lower).clip(1e-300)).sum()

    best = optimize.minimize(loss, [1, -1, 0, 1])
    fitted = islands.fit(pd.DataFrame({"x": x, "y": y}), [("x", "y")]).coefficients("y").loc["x"]
    assert fitted.estimate == pytest.approx(best.x[0], abs=0.01)
    assert fitted.standard_error == pytest.approx(best.hess_inv[0, 0] ** 0.5, rel=0.3)


def test_a_sampled_answer_gives_its_error(network):
    answers = [network.query("height", {"visits": 4, "mood": 2}, seed=seed) for seed in range(8)]
    spread = np.std([answer["mean"] for answer in answers], ddof=1)
    assert not answers[0].exact
    assert spread / 3 < np.mean([answer.error for answer in answers]) < 3 * spread
    assert islands.load("asia").query("lung").error == 0


def test_evidence_far_outside_the_data_is_named(network, caplog):
    network.query("level", {"dose": 9})
    assert "far outside" not in caplog.text
    network.do({"dose": -50})
    assert "'dose' is -50, far outside the data, which ran from about 0 to 10" in caplog.text


def test_a_range_of_counts_has_both_its_ends(network):
    drawn = network.sample(200_000)
    for evidence, rows in (islands.Range(0, 1), drawn.visits <= 1), (">2", drawn.visits > 2):
        mean = network.query("height", {"visits": evidence})["mean"]
        assert mean == pytest.approx(drawn.height[rows].mean(), abs=0.15)


def test_formats_that_hold_only_tables_get_a_discretised_network(network, caplog):
    network.save("n.bif")
    assert "discretised" in caplog.text
    tables, drawn = islands.load("n.bif"), network.sample(50_000)
    assert (sorted(tables.arcs), tables.continuous) == (sorted(network.arcs), [])
    tall = tables.query("mood", {"height": tables.states["height"][-1]})
    expected = (drawn.mood[drawn.height > drawn.height.quantile(0.8)] == 5).mean()
    assert list(tall.values())[-1] == pytest.approx(expected, abs=0.04)
    assert network.to_pgmpy().check_model()


@pytest.mark.parametrize("settings", [{}, {"numbers": "bins"}, {"numbers": "continuous"}], ids=str)
def test_a_network_keeps_its_variables_when_it_is_fitted_again(study, settings):
    first = learned(study[:700], **settings).network
    again = islands.fit(study[700:], first)
    assert (again.states, again.cuts) == (first.states, first.cuts)


def test_beside_very_many_labels_that_the_user_asks_for_numbers_are_cut_and_not_refused(study):
    rows = study.assign(town=[f"t{i % 300}" for i in study.index])
    kinds = islands.inspect(rows, categorical="town").kinds
    assert (kinds["town"], kinds["height"], kinds["mood"]) == ("labels", "ranges", "labels")


def test_a_shaped_run_resumes_from_its_file(study):
    blanked(study[:400], 0.02).to_csv("rows.csv", index=False)
    result = learned("rows.csv", out="run", bootstrap=2)
    assert islands.Result.load("run") == result
    assert islands.resume("run", generations=6, address="none").generations == 6


@pytest.mark.parametrize("seed", range(3))
def test_codes_that_often_agree_are_no_scale_but_their_noisy_measures_are(seed):
    random, rows = np.random.default_rng(seed), 3000
    born, trait = random.integers(1, 6, rows), random.normal(size=rows)
    frame = pd.DataFrame({"born": born})
    for place, stays in ("school", 0.7), ("home", 0.5):
        frame[place] = np.where(random.random(rows) < stays, born, random.integers(1, 6, rows))
    for item in "abc":
        frame[item] = 1 + np.digitize(
            trait + 0.4 * random.normal(size=rows), [-1.3, -0.4, 0.4, 1.3]
        )
    table = plan_run(frame, None, {}).table
    assert {v.name for v in table.variables if v.ordered} == {"a", "b", "c"}

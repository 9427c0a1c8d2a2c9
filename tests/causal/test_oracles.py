"""Each estimator against another library's."""

import json

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from lifelines import KaplanMeierFitter
from linearmodels import IV2SLS, PanelOLS
from pytest import approx
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.mediation import Mediation
from statsmodels.stats.proportion import confint_proportions_2indep

import islands
from scripts import designs
from tests.causal.support import learned, said, table


def rng():
    return np.random.default_rng(0)


def test_two_arms_of_numbers_are_welchs():
    rows = table("uneven-noise")[:200]
    found = islands.effect(learned(rows), "D", 0, 1, "Y", randomised=True)
    theirs = stats.ttest_ind(rows.Y[rows.D == 1], rows.Y[rows.D == 0], equal_var=False)
    assert (found.low, found.high) == approx(tuple(theirs.confidence_interval(0.9)), abs=0.01)
    assert (found.before, found.after) == approx(tuple(rows.groupby("D").Y.mean()))


def test_two_arms_of_risks():
    found = islands.effect(learned("trial"), "rx", "placebo", "drug", "event", "yes", adjust=[])
    theirs = Table2x2([[31, 269], [52, 248]])
    newcombe = confint_proportions_2indep(31, 300, 52, 300, "newcomb", alpha=0.1)
    assert (found.low, found.high) == approx(newcombe, abs=3e-4)
    assert found.ratio == approx((theirs.riskratio, *theirs.riskratio_confint(0.1)), 0.01)
    assert found.odds_ratio == approx((theirs.oddsratio, *theirs.oddsratio_confint(0.1)), 0.01)


def test_a_clear_bend_is_that_of_a_spline():
    found = islands.effect(learned("dose"), "dose", 10, 30, "relief", adjust="severity")
    fit = smf.ols("relief ~ cr(dose, df=8) + severity", table("dose")).fit()
    theirs = fit.predict(pd.DataFrame({"dose": [10, 30], "severity": 0})).diff()[1]
    assert found.effect == approx(theirs, abs=0.2)


def test_an_instrument_is_two_stage_least_squares_with_anderson_and_rubins_interval():
    study = designs.instrument(rng(), 8)
    found, rows = study.effect(adjust="age"), study.rows
    theirs = IV2SLS.from_formula("y ~ 1 + age + [x ~ z]", rows).fit()
    assert found.effect == approx(theirs.params["x"])
    assert found.first_stage == approx(theirs.first_stage.diagnostics["f.stat"]["x"], 0.02)
    for end in found.low, found.high:
        test = smf.ols("left ~ age + z", rows.assign(left=rows.y - end * rows.x)).fit(
            cov_type="HC2"
        )
        assert test.pvalues["z"] == approx(0.1, abs=0.003)


def test_an_instrument_that_hardly_moves_the_cause_sets_no_bounds(cli):
    designs.instrument(rng(), 0).rows.to_csv("rows.csv", index=False)
    found = islands.effect(learned("rows.csv", out="run"), "x", 0, 1, "y", instrument="z")
    assert (found.low, found.high, found.identified) == (-np.inf, np.inf, False)
    assert "weak" in said(found)
    asked = "effect", "run", "--cause=x", "--from=0", "--to=1", "--target=y", "--instrument=z"
    assert "no bounds" in cli(*asked) and '"low": null' in cli(*asked, "--json")


def test_an_instrument_with_several_labels():
    rows = designs.instrument(rng(), 300).rows
    rows["z"] = pd.qcut(rows.z, 4, labels=list("cadb")).astype(str)
    found = islands.effect(learned(rows), "x", 0, 1, "y", instrument="z", adjust="age")
    labels = pd.get_dummies(rows.z, drop_first=True, dtype=float)
    theirs = IV2SLS(rows.y, rows[["age"]].assign(one=1), rows.x, labels).fit()
    assert found.effect == approx(theirs.params["x"], abs=theirs.std_errors["x"] / 3)


def test_the_parts_of_an_effect():
    study = designs.mediator(rng())
    found, rows = study.effect(adjust="age"), study.rows
    models = smf.ols("y ~ x * m + age", rows), smf.ols("m ~ x + age", rows)
    theirs = Mediation(*models, "x", "m").fit(rng=0).summary(0.1).iloc[:, :3]
    assert found.indirect == approx(tuple(theirs.loc["ACME (treated)"]), abs=0.05)
    assert found.direct == approx(tuple(theirs.loc["ADE (control)"]), abs=0.05)
    assert found.effect == approx(found.direct.effect + found.indirect.effect)


def test_survival_in_two_arms_is_kaplan_and_meiers():
    rows = table("censored")
    found = islands.effect(
        learned(rows), "drug", "old", "new", "months", event="died=1", horizon=24, randomised=True
    )
    variance = 0
    for arm, risk, mean in (
        ("old", found.risk_before, found.before),
        ("new", found.risk_after, found.after),
    ):
        own = rows[rows.drug == arm]
        curve = KaplanMeierFitter().fit(own.months, own.died)
        assert risk == approx(1 - curve.predict(24))
        assert mean == approx(24 * curve.predict(np.arange(0.005, 24, 0.01)).mean())
        events, at_risk = curve.event_table.loc[:24, ["observed", "at_risk"]].to_numpy().T
        variance += (1 - risk) ** 2 * (events / at_risk / (at_risk - events)).sum()  # Greenwood's
    assert found.risk.high - found.risk.low == approx(2 * 1.645 * variance**0.5, 0.02)


def test_one_cohort_is_the_regression_with_two_way_fixed_effects():
    study = designs.adoption(rng(), [6, 12] * 20)
    model = PanelOLS.from_formula(
        "y ~ x + EntityEffects + TimeEffects", study.rows.set_index(["unit", "year"])
    )
    found, theirs = study.effect(), model.fit(cov_type="clustered", cluster_entity=True)
    assert found.effect == approx(theirs.params["x"])
    assert (found.low, found.high) == approx(tuple(theirs.conf_int(0.9).loc["x"]), abs=0.02)


def test_staggered_cohorts_with_gaps_and_a_covariate_agree_with_imputing_the_untreated():
    rows = designs.adoption(rng(), [3, 6, 9, 12] * 15).rows
    rows["w"] = rng().normal(size=len(rows)) + rows.x
    rows = rows.assign(y=rows.y + 2 * rows.w).sample(frac=0.9, random_state=0)
    untreated = smf.ols("y ~ w + C(unit) + C(year)", rows[rows.x == 0]).fit()
    theirs = (rows.y - untreated.predict(rows))[rows.x == 1].mean()
    found = islands.effect(
        learned(rows, subject="unit", time="year", lags=0), "x", 0, 1, "y", adjust="w"
    )
    assert found.effect == approx(theirs, abs=(found.high - found.effect) / 3)


def test_a_long_series_follows_its_autoregression():
    study = designs.slow_cause(rng(), 1, 1000, 0.2)
    found, rows = study.effect(), study.rows
    fit = smf.ols("y ~ x + x.shift(1) + y.shift(1)", rows).fit(cov_type="HC3")
    _, now, last, memory = fit.params
    response = now
    for _ in range(11):
        response = memory * response + now + last
    assert found.effect == approx(response, 0.01)
    assert found.same_step == approx((now, *fit.conf_int(0.1).loc["x"]), abs=0.015)


def test_a_step_in_plain_noise_is_segmented_regression():
    rows = table("shop").assign(since=np.arange(730) - 365)
    fit = smf.ols("sales ~ policy * since", rows).fit()
    found = islands.effect(learned("shop"), "policy", "no", "yes", "sales")
    assert found.effect == approx(fit.params @ [0, 1, 0, 182], abs=0.05)
    assert found.same_step[1:] == approx(tuple(fit.conf_int(0.1).iloc[1]), abs=0.1)


def test_two_instruments_by_repeating_the_flag(cli):
    rows = designs.instrument(rng(), 200).rows
    rows["w"] = np.random.default_rng(1).normal(size=500)
    rows["x"], rows["y"] = rows.x + rows.w / 2, rows.y + rows.w / 2
    rows.to_csv("rows.csv", index=False)
    learned("rows.csv", out="run")
    asked = "effect", "run", "--cause=x", "--from=0", "--to=1", "--target=y", "--adjust=age"
    found = json.loads(cli(*asked, "--instrument=z", "--instrument=w", "--json"))
    theirs = IV2SLS.from_formula("y ~ 1 + age + [x ~ z + w]", rows).fit()
    assert found["effect"] == approx(theirs.params["x"], abs=0.02)
    assert found["high"] - found["low"] == approx(3.29 * theirs.std_errors["x"], 0.1)
    assert found["unadjusted"]["low"] > found["high"]


def test_an_instrument_that_is_made_of_two_covariates():
    first, second, hidden = rng().integers(2, size=(3, 2000))
    rows = pd.DataFrame({"first": first, "second": second, "same": 1 * (first == second)})
    rows["x"] = rows.same + hidden + rng().normal(size=2000)
    rows["y"] = rows.x + 2 * hidden + first + np.random.default_rng(1).normal(size=2000)
    found = islands.effect(learned(rows), "x", 0, 1, "y", instrument="same", adjust="first,second")
    theirs = IV2SLS.from_formula("y ~ 1 + first + second + [x ~ same]", rows).fit()
    assert found.effect == approx(theirs.params["x"])


def test_the_survival_curves_of_a_trial_are_those_of_kaplan_and_meier():
    rows = table("censored")
    asked = {"event": "died=1", "horizon": 24, "adjust": []}
    found = islands.effect(learned(rows), "drug", "old", "new", "months", **asked)
    assert found.risk_by_time[24] == approx((found.risk_before, found.risk_after))
    for side, drug in enumerate(("old", "new")):
        arm = rows[rows.drug == drug]
        curve = KaplanMeierFitter().fit(arm.months, arm.died)
        risks = [own[side] for own in found.risk_by_time.values()]
        assert risks[1:] == approx(1 - curve.predict([*found.risk_by_time][1:]), abs=1e-3)


def test_each_point_of_a_dose_curve_is_the_effect_of_that_dose():
    result = learned("dose")
    curve = islands.effect(result, "dose", 10, 30, "relief", adjust="severity").by_dose
    assert curve[10] == (0, 0, 0)
    assert table("dose").dose.min() <= min(curve) < max(curve) <= table("dose").dose.max()
    for dose in [*curve][2::5]:
        alone = islands.effect(result, "dose", 10, dose, "relief", adjust="severity")
        assert curve[dose] == approx((alone.effect, alone.low, alone.high), rel=0.01)

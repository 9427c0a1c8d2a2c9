"""Networks with continuous variables: fitting, inference and files, against slow twins."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pgmpy.models import LinearGaussianBayesianNetwork
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

import islands
from islands.errors import InputError
from tests.support import blanked, linear_frame


def random_fit(seed, variables, discrete=0, **settings):
    frame, rng = linear_frame(seed, variables, discrete=discrete), np.random.default_rng(seed)
    pairs = itertools.combinations(rng.permutation(frame.columns).tolist(), 2)
    arcs = [pair for pair in pairs if rng.random() < 0.55]
    return frame, islands.fit(frame, arcs, numbers="continuous", **settings)


def joint_normal(network):
    names = network.variables
    weights = pd.DataFrame(0.0, names, ["(intercept)", *names])
    for name in names:
        estimates = network.coefficients(name).estimate
        weights.loc[name, estimates.index] = estimates
    mixing = np.linalg.inv(np.eye(len(names)) - weights[names])
    noise = np.diag([network.residual_sd(name) ** 2 for name in names])
    return mixing @ weights["(intercept)"].to_numpy(), mixing @ noise @ mixing.T


def slow_density(network, rows):
    """Of complete rows, from the public coefficients and probabilities alone."""
    total, states = np.ones(len(rows)), network.states
    terms = pd.get_dummies(rows, prefix_sep="=").astype(float).assign(**{"(intercept)": 1.0})
    for name in network.variables:
        family = [*network.parents(name), name]
        if all(states[member] for member in family):
            total *= network.probabilities(name)[tuple(rows[m].cat.codes for m in family)]
        elif states[name]:
            weights = network.coefficients(name).estimate.unstack("state")[states[name][1:]]
            logs = np.insert(terms[weights.index].to_numpy() @ weights.to_numpy(), 0, 0, axis=1)
            total *= special.softmax(logs, axis=1)[range(len(rows)), rows[name].cat.codes]
        else:
            weights = network.coefficients(name).estimate
            means = terms[weights.index].to_numpy() @ weights.to_numpy()
            total *= stats.norm(means, network.residual_sd(name)).pdf(rows[name])
    return total


def by_quadrature(network, frame, evidence):
    """A grid over all that is hidden, with the joint probability of each point and the evidence."""
    axes, volume = {}, 1.0
    for name, states in network.states.items():
        axes[name] = [evidence[name]] if name in evidence else states
        if not axes[name]:
            axes[name] = frame[name].mean() + frame[name].std() * np.linspace(-7, 7, 141)
            volume *= frame[name].std() / 10
    grid = pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)
    grid = grid.astype({n: pd.CategoricalDtype(s) for n, s in network.states.items() if s})
    return grid, volume * slow_density(network, grid)


@pytest.mark.parametrize("seed", range(12))
def test_gaussian_answers_are_those_of_the_joint_normal(seed):
    frame, network = random_fit(seed, 7)
    mean, covariance = joint_normal(network)
    rows = blanked(frame[:25], 0.4, seed).dropna(how="all")
    summary, likelihood = network.predict_summary(rows, "v000", [0.1]), 0
    for label, row in rows.iterrows():
        seen = np.flatnonzero(row.notna())
        joint = stats.multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)])
        likelihood, seen = likelihood + joint.logpdf(row.iloc[seen]), seen[seen > 0]
        slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[seen, 0])
        centre = mean[0] + slopes @ (row.iloc[seen] - mean[seen])
        own = stats.norm(centre, (covariance[0, 0] - slopes @ covariance[seen, 0]) ** 0.5)
        assert summary.loc[label].tolist() == pytest.approx([own.mean(), own.std(), own.ppf(0.1)])
    posterior = network.query("v000", row.iloc[seen])
    assert (posterior["mean"], posterior["97.5%"]) == pytest.approx((centre, own.ppf(0.975)))
    assert posterior.quantile(0.01) == pytest.approx(own.ppf(0.01))
    assert posterior.exact
    assert summary.attrs["exact"]
    assert network.log_likelihood(rows) == pytest.approx(likelihood)


@pytest.mark.parametrize("seed", range(30))
def test_mixed_answers_match_quadrature(seed):
    frame, network = random_fit(seed, 5, discrete=2)
    evidence = frame.iloc[seed][["v002", *[[], ["v001"], ["v004"], ["v001", "v004"]][seed % 4]]]
    grid, chances = by_quadrature(network, frame, evidence)
    shares = chances / chances.sum()
    states, number = network.marginals(["v003", "v000"], evidence, seed=seed).values()
    expected = pd.Series(shares).groupby(grid.v003, observed=True).sum().to_dict()
    assert states == pytest.approx(expected, abs=1e-6 if states.exact else 0.01)
    mean = shares @ grid.v000
    sd, slack = (shares @ (grid.v000 - mean) ** 2) ** 0.5, 1e-6 if number.exact else 0.02
    assert (number["mean"], number["sd"]) == pytest.approx((mean, sd), abs=slack * sd)
    margin = pd.Series(shares).groupby(grid.v000).sum()
    below = np.interp(number["25%"], margin.index, margin.cumsum() - margin / 2)
    assert below == pytest.approx(0.25, abs=0.01)
    figures = network.evaluate(evidence.to_frame().T)
    slack = 1e-6 if figures["exact"] else 0.02
    assert figures["log_likelihood"] == pytest.approx(np.log(chances.sum()), abs=slack)


def test_an_answer_is_sampled_only_where_it_must_be_and_says_so(caplog):
    frame = linear_frame(0, 3, discrete=1, density=1)
    network = islands.fit(frame, [("v000", "v002"), ("v002", "v001")], numbers="continuous")
    assert network.query("v001", {"v000": 1}).exact
    assert network.query("v002", {"v000": 1, "v001": 2}).exact
    assert not caplog.text
    assert not network.query("v000", {"v002": "a"}).exact
    assert "sampled" in caplog.text


def test_many_hidden_states_are_thinned_without_bias():
    rng = np.random.default_rng(0)
    coins = pd.DataFrame(rng.choice(["h", "t"], (3000, 30))).add_prefix("c")
    frame = coins.assign(total=(coins == "t").sum(axis=1) + rng.normal(size=3000) / 2)
    network = islands.fit(frame, [(coin, "total") for coin in coins], numbers="continuous")
    posterior = network.query("c0", {"total": 20})
    assert (posterior["t"], posterior.exact) == (pytest.approx(0.66, abs=0.03), False)


@pytest.mark.parametrize("transform", ["none", "rank"])
def test_samples_queries_and_densities_agree_in_the_users_units(transform):
    frame = linear_frame(3, 4, rows=1000, discrete=1, density=1)
    frame["v000"] = np.exp(stats.zscore(frame.v000))
    arcs = [("v001", "v003"), ("v003", "v000"), ("v002", "v000")]
    network = islands.fit(frame, arcs, numbers="continuous", transform=transform)
    forced = network.do({"v001": 2.0})
    drawn, posterior = forced.sample(200_000), forced.query("v000")
    assert drawn.v001.tolist()[:2] == pytest.approx([2, 2])
    expected = [drawn.v000.mean(), drawn.v000.std(), *drawn.v000.quantile([0.25, 0.5, 0.75])]
    assert [posterior[key] for key in ("mean", "sd", "25%", "50%", "75%")] == pytest.approx(
        expected, abs=0.03
    )
    alone = islands.fit(frame[["v000"]], [], numbers="continuous", transform=transform)
    low, high = (alone.query("v000")[key] for key in ("25%", "75%"))
    points = np.linspace(low, high, 200)
    logs = [alone.log_likelihood(pd.DataFrame({"v000": [point]})) for point in points]
    assert np.exp(logs).mean() * (high - low) == pytest.approx(0.5, abs=0.005)


def test_ranks_predict_skewed_rows_better():
    frame = np.exp(stats.zscore(linear_frame(0, 3, rows=2000, density=1).to_numpy()))
    plain, ranked = (
        islands.fit(frame[:1000], [(0, 1), (0, 2), (1, 2)], numbers="continuous", transform=each)
        for each in ("none", "rank")
    )
    assert ranked.log_likelihood(frame[1000:]) > plain.log_likelihood(frame[1000:]) + 1000
    assert ranked.query(0)["2.5%"] > 0 > plain.query(0)["2.5%"]


def test_forcing_is_not_seeing():
    network = islands.fit(linear_frame(0, 2, density=1), [("v000", "v001")], numbers="continuous")
    forced = network.do({"v001": 9})
    assert forced.query("v000") == network.query("v000") != network.query("v000", {"v001": 9})
    assert (forced.query("v001")["mean"], forced.query("v001")["sd"]) == (9, 0)
    with pytest.raises(InputError, match="impossible"):
        forced.query("v000", {"v001": 8})
    forced.save("forced.json")
    assert islands.load("forced.json") == forced


def test_an_ensemble_weighs_its_members_by_the_evidence():
    frame, one = random_fit(0, 3)
    other = islands.fit(frame, [], numbers="continuous")
    evidence = {"v001": frame.v001.max(), "v002": frame.v002.min()}
    weights = special.softmax([n.log_likelihood(pd.DataFrame([evidence])) for n in (one, other)])
    means, sds = (
        np.array([n.query("v000", evidence)[k] for n in (one, other)]) for k in ("mean", "sd")
    )
    posterior = islands.Ensemble([one, other]).query("v000", evidence)
    assert posterior["mean"] == pytest.approx(weights @ means)
    assert weights @ stats.norm(means, sds).cdf(posterior["75%"]) == pytest.approx(0.75)


def test_a_regression_is_least_squares_with_its_standard_errors():
    frame = linear_frame(0, 3, discrete=1, density=1)
    network = islands.fit(frame, [("v001", "v000"), ("v002", "v000")], numbers="continuous")
    design = pd.get_dummies(frame[["v001", "v002"]], prefix_sep="=", drop_first=True).astype(float)
    design.insert(0, "(intercept)", 1.0)
    estimates, [squares], *_ = np.linalg.lstsq(design, frame.v000)
    variance = squares / (300 - design.shape[1])
    own = network.coefficients("v000")
    assert list(own.index) == list(design)
    assert own.estimate.tolist() == pytest.approx(estimates)
    assert own.standard_error.tolist() == pytest.approx(
        np.sqrt(variance * np.diag(np.linalg.inv(design.T @ design)))
    )
    assert network.residual_sd("v000") == pytest.approx(variance**0.5)


@pytest.mark.parametrize("most_joint", [2000, 3])
def test_a_softmax_is_a_logistic_regression(monkeypatch, most_joint):
    monkeypatch.setattr("islands.networks.conditionals.softmax._MOST_JOINT", most_joint)
    frame = linear_frame(0, 2, rows=5000)
    frame["kind"] = pd.cut(
        frame.v000 + frame.v000.std() * np.sin(frame.index) * 2, 3, labels=list("abc")
    )
    network = islands.fit(frame, [("v000", "kind"), ("v001", "kind")], numbers="continuous")
    oracle = LogisticRegression(C=1e6, tol=1e-8, max_iter=1000).fit(frame.iloc[:, :2], frame.kind)
    own = network.predict_proba(frame, "kind").to_numpy()
    assert own == pytest.approx(oracle.predict_proba(frame.iloc[:, :2]), abs=2e-3)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_standard_errors_describe_how_the_estimates_vary(gaps):
    ratios = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        age = rng.normal(50, 10, 400)
        ill = rng.random(400) < special.expit((age - 50) / 10)
        frame = pd.DataFrame(
            {"age": age, "ill": ill, "pulse": age + 8 * ill + rng.normal(0, 6, 400)}
        )
        frame["age"] = frame.age.mask(rng.random(400) < 2 * gaps * ill)  # at random, given `ill`
        arcs = [("age", "ill"), ("age", "pulse"), ("ill", "pulse")]
        network = islands.fit(frame, arcs, numbers="continuous", seed=seed)
        truths = ("ill", -1, 0.1), ("pulse", 1, 1), ("age", 0, 50)
        rows = [(*network.coefficients(name).iloc[at], true) for name, at, true in truths]
        ratios.append([(estimate - true) / error for estimate, error, true in rows])
    assert np.mean(ratios, axis=0) == pytest.approx([0] * 3, abs=0.5)
    assert np.std(ratios, axis=0) == pytest.approx([1] * 3, abs=0.35)


@pytest.mark.parametrize("below", [False, True])
def test_a_column_that_is_mostly_gaps_is_fitted_from_the_rows_that_have_it(below, caplog):
    x, noise, other = np.random.default_rng(0).normal(size=(3, 2000))
    frame = pd.DataFrame({"x": x, "y": 2 * x + noise, "z": (2 * x + noise) / 5 + other})
    frame.loc[60:, "y"] = None
    network = islands.fit(frame, [("x", "y"), *[("y", "z")] * below], numbers="continuous")
    oracle, (slope, error) = (
        stats.linregress(x[:60], frame.y[:60]),
        network.coefficients("y").loc["x"],
    )
    assert slope == pytest.approx(oracle.slope, abs=2 * oracle.stderr if below else 1e-6)
    assert below or error == pytest.approx(oracle.stderr)
    assert "mostly gaps" in caplog.text


def test_sampled_quantiles_of_many_rows_agree_with_single_queries():
    frame = linear_frame(0, 3, rows=400, discrete=1, density=1)
    network = islands.fit(frame, [("v001", "v000"), ("v000", "v002")], numbers="continuous")
    summary = network.predict_summary(frame, "v000")
    for row in (0, 399):
        single = network.query("v000", frame.iloc[row, 1:])
        assert summary.iloc[row].to_dict() == pytest.approx(single, abs=0.15 * single["sd"])


def test_perfect_separation_and_unseen_states_stay_finite():
    frame = pd.DataFrame({"x": np.linspace(-1, 1, 50)})
    frame["side"] = pd.Categorical(np.where(frame.x > 0, "up", "down"), ["never", "down", "up"])
    for arcs in ([("x", "side")], [("side", "x")]):
        network = islands.fit(frame, arcs, numbers="continuous")
        assert np.isfinite(network.coefficients(arcs[0][1])).all(axis=None)
        assert network.query("side", {"x": 0.9})["up"] > 0.95


def test_a_table_that_would_be_mostly_empty_becomes_a_softmax():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("abcdefghijkl"), (300, 3))).assign(x=rng.normal(size=300))
    network = islands.fit(frame, [(0, 1), (0, 2), (1, 2)], numbers="continuous")
    assert network.probabilities(1).shape == (12, 12)
    assert len(network.coefficients(2)) == 11 * 23


def test_pgmpy_converts_both_ways_and_agrees():
    frame, network = random_fit(1, 5)
    model = network.to_pgmpy()
    assert model.log_likelihood(frame) == pytest.approx(network.log_likelihood(frame))
    theirs = LinearGaussianBayesianNetwork(network.arcs).fit(frame)
    back = islands.Network.from_pgmpy(theirs)
    evidence = {"v001": 1, "v004": -2}
    assert back.query("v000", evidence) == pytest.approx(network.query("v000", evidence))
    _, means, covariance = theirs.predict_probability(frame.drop(columns="v000"))
    own = network.predict_summary(frame, "v000")
    assert own["mean"].tolist() == pytest.approx(np.ravel(means), abs=1e-5)
    assert own.sd[0] ** 2 == pytest.approx(np.ravel(covariance)[0], abs=1e-5)
    asia = islands.load("asia")
    assert islands.Network.from_pgmpy(asia.to_pgmpy()).query("lung", {"dysp": "yes"}) == (
        pytest.approx(asia.query("lung", {"dysp": "yes"}))
    )


def test_files_keep_a_mixed_network_whole_or_in_ranges():
    frame, network = random_fit(2, 6, discrete=3, transform="rank")
    for model in (network, islands.Ensemble([network, network])):
        model.save("saved.json")
        assert json.loads(Path("saved.json").read_text())["format_version"] == 4
        assert islands.load("saved.json") == model
        assert islands.load("saved.json").log_likelihood(frame) == model.log_likelihood(frame)
    network.save("graph.dot")
    for name in ("n.bif", "n.net", "n.xmlbif"):
        network.save(name)
        assert len(islands.load(name).states["v000"]) == 5
    assert network.to_pgmpy().get_cardinality("v000") == 5


@pytest.mark.parametrize(
    "damage", [{"sd": -1}, {"coefficients": [1, 2, 3]}, {"coefficients": [1, None]}, {"knots": [1]}]
)
def test_a_damaged_file_is_refused(damage):
    islands.fit(linear_frame(0, 2), [("v000", "v001")], numbers="continuous").save("n.json")
    fields = json.loads(Path("n.json").read_text())
    fields["variables"][1] |= damage
    Path("n.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match="v001"):
        islands.load("n.json")


def test_a_question_of_the_wrong_kind_names_the_right_one():
    frame, network = random_fit(0, 3, discrete=1)
    for call, advice in [
        (lambda: network.predict_proba(frame, "v000"), "predict_summary"),
        (lambda: network.predict_summary(frame, "v002"), "predict_proba"),
        (lambda: network.probabilities("v000"), "coefficients"),
        (lambda: network.query("v001", {"v000": "tall"}), "not a number"),
        (lambda: network.query("v001", {"v000": "1,200"}), "decimal mark"),
        (lambda: network.query("v001", {"v000": np.inf}), "must stay within"),
        (lambda: network.query("v001").quantile(1), "below 1"),
        (lambda: islands.Ensemble([network]).with_rule(frame, "v000"), "continuous"),
    ]:
        with pytest.raises(InputError, match=advice):
            call()

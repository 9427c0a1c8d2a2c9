"""One suite for every kind of conditional, and for toy kinds that are one class each."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import islands
from islands.networks.conditionals.base import KINDS, Conditional
from islands.networks.inference import particles
from tests.support import blanked, linear_frame


class Shifted(Conditional):
    """Its first parent's value, plus Laplace noise."""

    field = "laplace"

    def __init__(self, shift, scale):
        self.noise = stats.laplace(shift, scale)

    @classmethod
    def suits(cls, family):
        return family.variable.name == "shifted" and len(family.parents) == 1

    @classmethod
    def fit(cls, family, smoothing):
        parent, own = family.values
        return cls(*map(float, stats.laplace.fit(own - parent)))

    def log_density(self, given, own):
        return self.noise.logpdf(own - given[0])

    def draw(self, given, rows, random):
        return given[0] + self.noise.rvs(rows, random)

    def to_fields(self):
        return {"laplace": list(self.noise.args)}

    @classmethod
    def from_fields(cls, variable, parents, fields):
        return cls(*fields["laplace"])


class Echo(Conditional):
    """Its first parent's state, of two, but for some slips."""

    field = "slips"

    def __init__(self, slips):
        self.slips = slips

    @classmethod
    def suits(cls, family):
        return family.variable.name == "echo" and family.arities == [2]

    @classmethod
    def fit(cls, family, smoothing):
        return cls(float(np.average(np.not_equal(*family.values), weights=family.rows.mass)))

    def log_density(self, given, own):
        return np.log(np.where(own == given[0], 1 - self.slips, self.slips))

    def draw(self, given, rows, random):
        return given[0] != (random.random(rows) < self.slips)

    def to_fields(self):
        return {"slips": self.slips}

    @classmethod
    def from_fields(cls, variable, parents, fields):
        return cls(fields["slips"])


def chain(name, parent, child):
    """x, the variable, and then a noisy sign of the variable, whose kinds are given."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000) if parent == "number" else rng.integers(2, size=4000)
    own = x + rng.laplace(0.5, 0.7, 4000)
    if child == "state":
        own = 1 * ((x > 0) != (rng.random(4000) < 0.2))
    if child == "scale":
        own = np.searchsorted([-1, 0.5, 1.5], x + rng.logistic(0, 0.4, 4000))
    if child == "pile":
        own = (x + rng.logistic(0, 0.4, 4000)).clip(0)
    if child == "curve":
        own = x + 0.3 * x**2 + rng.normal(0, 0.6, 4000)
    after = 1 * (own + rng.normal(0, 0.4, 4000) > 0.5)
    return pd.DataFrame({"x": x, name: own, "z": after})


EXAMPLES = {
    "Lookup": ("y", "state", "state"),
    "Regression": ("y", "number", "number"),
    "Softmax": ("y", "number", "state"),
    "Cumulative": ("y", "number", "scale"),
    "Cumulative with a pile": ("y", "number", "pile"),
    "Regression with bends": ("y", "number", "curve"),
    "Shifted": ("shifted", "number", "number"),
    "Echo": ("echo", "state", "state"),
}


@pytest.fixture(params=sorted({*EXAMPLES, *(kind.__name__ for kind in KINDS)}))
def case(request):
    """A network whose middle variable has this kind, its rows, and a way to fit it."""
    rows, name = chain(*EXAMPLES[request.param]), EXAMPLES[request.param][0]

    def fit(data):
        return islands.fit(data, [("x", name), (name, "z")], **settings)

    shape = {"scale": "ordered", "pile": "straight", "curve": "units"}.get(
        EXAMPLES[request.param][2]
    )
    fit.settings = settings = {"shapes": {name: shape}} if shape else {"numbers": "continuous"}
    assert type(fit(rows)._conditional(name)).__name__ == request.param.split()[0]
    return fit(rows), rows, name, fit


def mean(posterior):
    return posterior["mean"] if "mean" in posterior else sum(map(np.prod, posterior.items()))


def test_its_density_sums_to_one_and_is_that_of_its_draws(case):
    network, _, name, _ = case
    own, given = network._conditional(name), [np.ones(1)]
    [variable] = (each for each in network.blend.variables if each.name == name)
    grid = 1.0 * np.array(
        variable.states or np.arange(0 if variable.piled else -15_000, 15_000) / 1000
    )
    widths = np.where(variable.piled & (grid == 0), 1, grid[1] - grid[0])
    mass = np.exp(own.log_density(given, variable.to_normal(grid))) * widths
    drawn = variable.to_own(own.draw(given, 20_000, np.random.default_rng(0)))
    assert mass.sum() == pytest.approx(1, abs=1e-3)
    assert [drawn.mean(), (1.0 * drawn).var()] == pytest.approx(
        [mass @ grid, mass @ grid**2 - (mass @ grid) ** 2], abs=0.04
    )


def test_its_samples_are_like_the_rows_that_it_was_fitted_to(case):
    network, rows, name, _ = case
    drawn = network.sample(20_000).astype(float)[rows.columns]
    assert drawn.mean().tolist() == pytest.approx(rows.mean().tolist(), abs=0.04)
    assert drawn.x.corr(drawn[name]) == pytest.approx(rows.x.corr(rows[name]), abs=0.04)


def test_its_answers_agree_with_its_samples(case):
    network, _, name, _ = case
    drawn = network.sample(100_000).astype(float)
    expected = drawn[drawn.z == 1].mean()
    together = network.marginals(["x", name], {"z": 1})
    for target in "x", name:
        assert mean(network.query(target, {"z": 1})) == pytest.approx(expected[target], abs=0.02)
        assert mean(together[target]) == pytest.approx(expected[target], abs=0.02)
    forced = network.do({name: 1})
    assert mean(forced.query("x")) == pytest.approx(mean(network.query("x")), abs=0.02)


def test_it_is_fitted_through_gaps_and_fills_them(case):
    network, rows, name, fit = case
    holes = blanked(rows, 0.25).dropna(how="all")
    through = fit(holes)
    for evidence in {"x": 0}, {"x": 1}:
        assert mean(through.query(name, evidence)) == pytest.approx(
            mean(network.query(name, evidence)), abs=0.08
        )
    filled, hidden = through.fill(holes[:400]), holes[:400][name].isna()
    assert filled.notna().all(axis=None)
    assert filled[name][hidden].corr(rows[name][filled.index][hidden]) > 0.5


def test_it_survives_saving_alone_and_in_a_result(case):
    network, rows, name, fit = case
    network.save("n.json")
    assert islands.load("n.json") == network
    assert islands.load("n.json").sample(20).equals(network.sample(20))
    assert json.dumps(network._conditional(name).to_fields())
    arcs = {"require": network.arcs, "max_parents": 1, **fit.settings}
    result = islands.learn(blanked(rows[:300], 0.05), generations=1, out="run", **arcs)
    assert islands.Result.load("run") == result
    assert type(result.network._conditional(name)) is type(network._conditional(name))


def test_the_discrete_part_of_a_mixed_network_is_exact_and_the_rest_shares_a_pass(monkeypatch):
    alarm, passes = islands.load("alarm"), []
    rows = alarm.sample(2000).join(linear_frame(0, 3, 2000, density=1))
    rows["sign"] = np.where(rows.v000 + rows.v001 > rows.v002, "yes", "no")
    arcs = [("BP", "v000"), ("v000", "v001"), ("v001", "sign"), ("sign", "v002")]
    mixed = islands.fit(rows, alarm.arcs + arcs, numbers="continuous")
    plain = islands.fit(rows[alarm.variables], alarm.arcs)
    begin = particles.Belief.__init__
    monkeypatch.setattr(particles.Belief, "__init__", lambda *a: passes.append(begin(*a)))
    answers = mixed.marginals(alarm.variables, {"HR": "HIGH"})
    for name, expected in plain.marginals(None, {"HR": "HIGH"}).items():
        assert (answers[name], answers[name].exact) == (pytest.approx(expected), True)
    assert mixed.most_probable(alarm.variables[:20], {"v000": 1.0}).exact
    assert not passes
    assert len(mixed.marginals(None, {"sign": "yes"})) == 41
    assert len(passes) <= 2 * 5  # a sampled answer is asked for five times


def test_a_softmax_inverts_its_curvature_once_however_many_steps_it_takes(monkeypatch):
    rng = np.random.default_rng(0)
    number = rng.normal(size=400)
    label = pd.qcut(number + rng.normal(size=400), 12, labels=list("abcdefghijkl")).astype(str)
    rows, sizes, invert = pd.DataFrame({"number": number, "label": label}), [], np.linalg.inv
    monkeypatch.setattr(np.linalg, "inv", lambda m: sizes.append(len(m)) or invert(m))
    islands.fit(rows, [("number", "label")], numbers="continuous")
    assert sizes.count(12 * 2) == 1

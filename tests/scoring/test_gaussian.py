"""The scores of tables with continuous variables, against slow twins and against pgmpy."""

import math

import numpy as np
import pandas as pd
import pytest
from pgmpy.base import DAG
from pgmpy.estimators import AICGauss, BICGauss
from scipy import stats

import islands
from islands.preparation.prepare import prepared_table
from islands.search.scored_tables import scored_table
from islands.settings.search import ScoreSettings
from islands.settings.tables import TableSettings
from scoring.scorer import (
    ABSENT,
    FIXED,
    OPTIONAL,
    extend_one_family,
    grow_parents,
    pool_variables,
    prune_parents,
    score_one_family,
)
from tests.support import all_dags, linear_frame, pattern, uncached_kernel

SCORES = ["bic", "aic", "bge"]
CASES = [(seed, SCORES[seed % 3], seed // 3 % 2 * 3) for seed in range(18)]


def scored(frame, priced=False, **settings):
    table = prepared_table(frame, TableSettings(numbers="continuous"))
    if priced:
        factors = np.random.default_rng(0).uniform(0.2, 3, (frame.shape[1],) * 2)
        table = table.with_structure(price_factors=(factors * factors.T).astype(np.float32))
    return scored_table(table, ScoreSettings(**settings))


def columns(frame, variables):
    chosen = frame.iloc[:, list(variables)]
    return pd.get_dummies(chosen, drop_first=True).to_numpy(float) if len(variables) else chosen


def slow_likelihood_score(frame, child, parents, price):
    own = columns(frame, [child])
    design = np.column_stack([np.ones(len(frame)), columns(frame, parents)])
    errors = own - design @ np.linalg.lstsq(design, own)[0]
    fit = stats.multivariate_normal(cov=errors.T @ errors / len(frame)).logpdf(errors).sum()
    width = own.shape[1]
    return fit - price * (width * design.shape[1] + width * (width + 1) / 2)


def slow_marginal_likelihood(frame, prior):
    """Each row is predicted from those before it, by the normal-Wishart's t distribution."""
    if frame.empty:
        return 0.0
    size, total = frame.shape[1], 0.0
    mean, scatter = frame.mean().to_numpy(), np.diag(frame.var()) * prior / (prior + 1)
    for seen, row in enumerate(frame.to_numpy()):
        weight, freedom = prior + seen, 3 + seen
        shape = scatter * (weight + 1) / (weight * freedom)
        total += stats.multivariate_t(mean, shape, freedom).logpdf(row.reshape(size))
        scatter = scatter + weight / (weight + 1) * np.outer(row - mean, row - mean)
        mean = (weight * mean + row) / (weight + 1)
    return total


def random_family(seed, variables):
    rng = np.random.default_rng(seed)
    child, *parents = rng.permutation(variables)[: rng.integers(1, variables)].tolist()
    return child, parents


@pytest.mark.parametrize("seed", range(24))
def test_bic_and_aic_match_least_squares(seed):
    frame = linear_frame(seed, 4 + seed, discrete=seed % 4)
    child, parents = random_family(seed, frame.shape[1])
    for settings, price in ({"penalty": 2.5}, 1.25 * math.log(300)), ({"score": "aic"}, 1):
        table = scored(frame, **settings)
        expected = slow_likelihood_score(frame, child, parents, price)
        assert table.exact_score(child, parents) / table.unit == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_factor_multiplies_the_price_of_its_arc(seed):
    frame, (child, parents) = linear_frame(seed, 8), random_family(seed, 8)
    factors, table = np.random.default_rng(0).uniform(0.2, 3, (8, 8)), scored(frame, True)
    extra = ((factors * factors.T)[child, parents] - 1).sum() * math.log(300) / 2
    expected = slow_likelihood_score(frame, child, parents, math.log(300) / 2) - extra
    assert table.exact_score(child, parents) / table.unit == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_bge_is_the_marginal_likelihood(seed):
    frame, prior = linear_frame(seed, 6, rows=40), [1, 7.5][seed % 2]
    child, parents = random_family(seed, 6)
    table = scored(frame, score="bge", sample_size=prior)
    both, given = (frame.iloc[:, some] for some in ([child, *parents], parents))
    expected = slow_marginal_likelihood(both, prior) - slow_marginal_likelihood(given, prior)
    assert table.exact_score(child, parents) / table.unit == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("score", "oracle"), [("bic", BICGauss), ("aic", AICGauss)])
def test_scores_match_pgmpy(score, oracle):
    frame = linear_frame(0, 4)
    arcs = [("v000", "v001"), ("v002", "v001"), ("v001", "v003")]
    own = islands.score(frame, arcs, score, numbers="continuous")
    assert own == pytest.approx(oracle(frame).score(DAG(arcs)), abs=1e-4)


@pytest.mark.parametrize(("seed", "score", "discrete"), CASES[:6])
def test_equivalent_dags_tie_exactly(seed, score, discrete):
    table, by_class = scored(linear_frame(seed, 4, discrete=discrete), seed % 2, score=score), {}
    for arcs in all_dags(4):
        total = sum(table.exact_score(c, [p for p, other in arcs if other == c]) for c in range(4))
        assert by_class.setdefault(pattern(arcs), total) == total
    assert len(set(by_class.values())) == 185


@pytest.mark.parametrize(("seed", "score", "discrete"), CASES)
def test_extensions_and_parts_score_as_families_do(seed, score, discrete):
    table = scored(linear_frame(seed, 20, discrete=discrete, density=0.2), seed % 2, score=score)
    child, parents = random_family(seed, 20)
    scorer, extender = table.new_scorer(), table.new_extender()
    extender.wanted[:] = [other not in (child, *parents) for other in range(20)]
    base = extend_one_family(scorer, extender, child, np.array(parents, np.uint16))
    assert base == table.exact_score(child, parents)
    for other in np.flatnonzero(extender.wanted):
        exact = table.exact_score(child, [*parents, other])
        assert abs(extender.scores[other] - exact) <= (0 if exact > base else 1e-4 * table.unit)
    members = np.array([child, *parents])
    own = np.arange(1, len(members), dtype=np.uint16)
    assert score_one_family(table.part(members)[0].new_scorer(), 0, own) == base


@uncached_kernel
def grow(scorer, extender, child, parents, count, toll):
    return grow_parents(scorer.own, extender, child, parents, count, toll)[0]


@uncached_kernel
def prune(scorer, extender, members, roles, most, toll):
    pool_variables(scorer.own, extender, members)
    return prune_parents(scorer.own, extender, members, 0, roles, most, toll)[0]


@pytest.mark.parametrize(("seed", "score", "discrete"), CASES)
def test_growing_and_pruning_take_the_steps_that_exact_scores_would(seed, score, discrete):
    table = scored(linear_frame(seed, 19, discrete=discrete, density=0.25), seed % 2, score=score)
    scorer, extender, rng = table.new_scorer(), table.new_extender(), np.random.default_rng(seed)
    members, toll = rng.permutation(19).astype(np.uint16), rng.choice([0.0, 4.0])
    child, *others = members.tolist()

    def net(parents):
        return table.exact_score(child, list(parents)) / table.unit - toll * len(parents)

    grown = others[:1]
    while net(best := max(([*grown, z] for z in others if z not in grown), key=net)) > net(grown):
        grown = best
    extender.wanted[others[1:]], room = True, members[1:].copy()
    assert room[: grow(scorer, extender, child, room, 1, toll)].tolist() == grown

    roles = np.array([ABSENT, FIXED, ABSENT, *[OPTIONAL] * 16], np.uint8)
    kept, most = {others[0], *others[2:]}, rng.choice([2, 20])
    while fewer := max((kept - {z} for z in kept - {others[0]}), key=net, default=None):
        if len(kept) <= most and net(fewer) < net(kept):
            break
        kept = fewer
    estimate = prune(scorer, extender, members, roles, most, toll)
    assert set(members[roles != ABSENT].tolist()) == kept
    assert abs(estimate - table.exact_score(child, list(kept))) < 1e-4 * table.unit


def test_a_column_of_counts_is_the_same_as_repeated_rows():
    frame = linear_frame(0, 4, discrete=1)
    times, arcs = np.arange(300) % 3, [("v000", "v001"), ("v003", "v001"), ("v002", "v003")]
    for transform in ("none", "rank"):
        settings = {"numbers": "continuous", "transform": transform}
        counted = islands.score(frame.assign(n=times), arcs, counts="n", **settings)
        repeated = islands.score(frame.loc[frame.index.repeat(times)], arcs, **settings)
        assert counted == pytest.approx(repeated, abs=1e-5)

import math

import numpy as np
import pandas as pd
import pyagrum as gum
import pytest

import islands
from scoring.cache import new_cache
from scoring.discrete.rows import merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.scorer import score_one_family
from tests.support import ALARM, SCORES, all_dags, pattern, random_codes, slow_family_score


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("seed", range(12))
def test_scores_match_the_formulas(score, seed):
    rng = np.random.default_rng(seed)
    arities = rng.choice([1, 2, 2, 3, 5, 40, 300], 9)
    codes = random_codes(rng, arities, rng.choice([1, 7, 200, 1500]))
    table = DiscreteTable.scored_by(merge_rows(codes, arities), score, sample_size=2.5)
    for size in range(8):
        child, *parents = rng.permutation(9)[: size + 1].tolist()
        expected = slow_family_score(codes, arities, child, parents, score, 2.5)
        actual = table.exact_score(child, parents) / table.unit
        assert actual == pytest.approx(expected, rel=1e-9, abs=1e-6)


def test_merged_rows_keep_every_count():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, (3, 5000)).astype(np.uint16)
    rows = merge_rows(codes, np.full(3, 3))
    assert len(rows.weights) < 300
    restored = np.repeat(rows.codes, rows.weights, axis=1)
    assert sorted(restored.T.tolist()) == sorted(codes.T.tolist())


def test_a_cache_too_small_for_the_families_changes_no_score():
    rng = np.random.default_rng(1)
    arities = np.full(70, 2)
    rows = merge_rows(random_codes(rng, arities, 100), arities)
    table = DiscreteTable.scored_by(rows, "bic")
    scorer = table.new_scorer(new_cache(256))
    assert scorer.cache.nbytes == 256
    for _ in range(500):
        child, *parents = rng.permutation([0, 1, 63, 64, 65, 69])[:3].tolist()
        score = score_one_family(scorer, child, np.array(parents, np.uint16))
        assert score == table.exact_score(child, parents)


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu"])
def test_equivalent_dags_tie_exactly(score):
    arities = np.array([2, 3, 4, 3])
    table = DiscreteTable.scored_by(
        merge_rows(random_codes(np.random.default_rng(2), arities, 500), arities), score
    )
    by_class = {}
    for arcs in all_dags(4):
        total = sum(table.exact_score(v, [p for p, c in arcs if c == v]) for v in range(4))
        assert by_class.setdefault(pattern(arcs), total) == total


def test_known_values():
    assert islands.score(pd.DataFrame({"a": [0, 0, 1, 1]}), []) == pytest.approx(-5 * math.log(2))
    codes = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 1, 2]], np.uint16)
    table = DiscreteTable.scored_by(merge_rows(codes, np.array([2, 2, 3])), "bdeu")
    assert table.exact_score(2, [0, 1]) / table.unit == pytest.approx(-7.613325)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(("parents", "states"), [(64, 2), (20, 10)])
def test_huge_families_score_without_overflow(score, parents, states):
    rng = np.random.default_rng(3)
    codes = np.array([rng.permutation(10) % states for _ in range(parents + 1)])
    arities = [states] * len(codes)
    families = [(0, range(1, parents + 1)), *((v, []) for v in range(1, parents + 1))]
    expected = sum(slow_family_score(codes, arities, *family, score) for family in families)
    actual = islands.score(
        pd.DataFrame(codes.T), [(p, 0) for p in families[0][1]], score, numbers="bins"
    )
    assert actual == pytest.approx(expected, rel=1e-9)


def test_a_family_past_any_float_is_refused():
    frame = pd.DataFrame(np.tile(np.arange(10)[:, None], 320))
    with pytest.raises(islands.InputError, match="0 has too many parents"):
        islands.score(frame, [(p, 0) for p in range(1, 320)], numbers="bins")


ARCS = [("HR", "CO"), ("STROKEVOLUME", "CO"), ("CO", "BP"), ("TPR", "BP"), ("HR", "HRBP")]


@pytest.mark.parametrize(("score", "choose"), [("bic", "useScoreBIC"), ("k2", "useScoreK2")])
def test_scores_match_pyagrum(alarm, score, choose):
    learner = gum.BNLearner(str(ALARM), [], False)
    getattr(learner, choose)()
    learner.useNoPrior()
    bits = sum(learner.score(v, [p for p, c in ARCS if c == v]) for v in alarm)
    assert islands.score(alarm, ARCS, score) == pytest.approx(bits * math.log(2), rel=1e-7)


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu"])
def test_scores_match_pgmpy(alarm, score):
    from pgmpy.structure_score import AIC, BIC, BDeu

    oracle = {"bic": BIC(alarm), "aic": AIC(alarm), "bdeu": BDeu(alarm, equivalent_sample_size=1)}
    expected = sum(oracle[score].local_score(v, tuple(p for p, c in ARCS if c == v)) for v in alarm)
    assert islands.score(alarm, ARCS, score) == pytest.approx(expected, rel=1e-10)

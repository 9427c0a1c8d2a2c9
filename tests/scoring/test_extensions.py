import numpy as np
import pytest

from islands.search.problem import new_stop_flag
from scoring.discrete.rows import merge_rows
from scoring.discrete.table import DiscreteTable
from scoring.information import fill_information
from scoring.scorer import extend_one_family
from scoring.units import family_floor
from tests.support import SCORES, random_codes

SHAPES = [
    ([2, 2, 3], 9000),  # heavy weights, and buckets past 255 rows
    ([2, 3, 4] * 70, 700),  # several strips
    ([2, 1, 60, 3, 200, 70, 2], 4000),  # some too wide for the bit matrix
    ([100] * 60, 3000),  # too many buckets
    ([2] * 8, 3),
]


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(("arities", "row_count"), SHAPES)
def test_one_pass_agrees_with_counting_each_family(score, arities, row_count):
    rng = np.random.default_rng(len(arities))
    rows = merge_rows(random_codes(rng, arities, row_count), np.array(arities))
    table = DiscreteTable.scored_by(rows, score)
    scorer, extender = table.new_scorer(), table.new_extender()
    for size in (0, 0, 1, 1, 2, 3, 5):
        child, *parents = rng.permutation(len(arities))[: size + 1].tolist()
        extender.wanted[:] = True
        extender.wanted[[child, *parents]] = False
        base = extend_one_family(scorer, extender, child, np.array(sorted(parents), np.uint16))
        assert base == max(table.exact_score(child, parents), family_floor(len(arities)))
        for z in np.flatnonzero(extender.wanted):
            exact = table.exact_score(child, [*parents, z])
            by_chance = score == "adaptive" and row_count < 10 and extender.scores[z] <= base
            assert by_chance or max(extender.scores[z], base) == max(exact, base)
    assert not scorer.own.grouping.tally.any()


def test_mutual_information_is_equation_6():
    arities = [2, 3, 1, 150, 4]
    codes = random_codes(np.random.default_rng(0), arities, 900)
    rows = merge_rows(codes, np.array(arities))
    information = np.zeros((5, 5), np.float32)
    fill_information(DiscreteTable.scored_by(rows, "bic"), information, new_stop_flag())
    for a in range(5):
        for b in range(a):
            joint = np.zeros((arities[a], arities[b]))
            np.add.at(joint, (codes[a], codes[b]), 1 / 900)
            apart, seen = np.outer(joint.sum(1), joint.sum(0)), joint > 0
            expected = (joint[seen] * np.log(joint[seen] / apart[seen])).sum()
            assert information[a, b] == information[b, a] == pytest.approx(expected, abs=1e-6)

"""The score of labels and numbers together, against a slow twin in plain numpy."""

import math
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

from islands.search.scored_tables import scored_table
from islands.settings.search import ScoreSettings
from islands.tables import Table, Variable
from scoring.scorer import extend_one_family, score_one_family
from scoring.scores import RUNGS

ARC = 1.25
SETTINGS = ScoreSettings(score="mixed", arc_penalty=ARC)
ARITIES = 3, 0, 2, 0, 2, 0, 4  # 0 is a number


def random_table(seed, arities=ARITIES, rows=300):
    """Each variable follows the two before it and their product, some weakly and some strongly."""
    rng, cells = np.random.default_rng(seed), []
    for arity in arities:
        one, other = ((x - x.mean()) / x.std() for x in [*rng.normal(size=(2, rows)), *cells][-2:])
        values = rng.choice([0.2, 2.5], 3) @ [one, other, one * other] + rng.normal(size=rows)
        cuts = np.quantile(values, np.arange(1, arity) / max(arity, 1))
        cells.append(1.0 * np.searchsorted(cuts, values) if arity else values)
    variables = (
        Variable(f"v{index}", tuple(range(arity)), continuous=not arity)
        for index, arity in enumerate(arities)
    )
    return Table(tuple(variables), np.array(cells), rng.integers(1, 4, rows))


def families(count):
    for child in range(count):
        others = [each for each in range(count) if each != child]
        yield from ((child, some) for size in range(5) for some in combinations(others, size))


class Twin:
    def __init__(self, table):
        self.cells, self.arities = table.codes.repeat(table.counts, axis=1), table.arities
        self.rows = self.cells.shape[1]

    def gain(self, child, parents):
        """Over having no parent."""
        labels = [each for each in parents if self.arities[each]]
        if not self.arities[child]:
            return self.regressed(child, parents)
        counted = self.counted(child, labels)
        gain = self.regressed(child, parents) - self.regressed(child, labels)
        if gain > (0 if len(labels) > 1 else -0.15 * counted):
            numbers = [each for each in parents if not self.arities[each]]
            nats = max(self.discriminated(child, labels, numbers), 0)
            gain = min(gain, 1.03 * nats + 2 - self.price(child, numbers))
        return counted + gain - self.counted(child, [])

    def columns(self, variables):
        own = [np.ones(self.rows)]
        for each in variables:
            states = range(1, self.arities[each])
            own += [1.0 * (self.cells[each] == state) for state in states] or [self.cells[each]]
        return np.array(own).T

    def price(self, child, parents):
        own, theirs = (self.columns(some).shape[1] - 1 for some in ([child], parents))
        return own * theirs * math.log(self.rows) / 4 + ARC * len(parents)

    def regressed(self, child, parents):
        def log_det(given):
            left = residuals(self.columns([child])[:, 1:], self.columns(given))
            return np.linalg.slogdet(left.T @ left)[1]

        return self.rows / 2 * (log_det([]) - log_det(parents)) - self.price(child, parents)

    def strata(self, labels):
        states = [np.zeros(self.rows, int), *self.cells[labels].astype(int)]
        return np.ravel_multi_index(states, (1, *self.arities[labels]))

    def counts(self, child, labels):
        counts = np.zeros((self.arities[labels].prod(), self.arities[child]))
        np.add.at(counts, (self.strata(labels), self.cells[child].astype(int)), 1)
        return counts

    def counted(self, child, labels):
        counts, fits = self.counts(child, labels), []
        shares = (counts.sum(axis=0) + 1) / (self.rows + counts.shape[1])
        for even, own in RUNGS:
            prior = (even / counts.shape[1] + own * shares) / len(counts)
            fit = (gammaln(prior.sum()) - gammaln(prior.sum() + counts.sum(axis=1))).sum()
            fits.append(fit + (gammaln(prior + counts) - gammaln(prior)).sum())
        return logsumexp(fits, b=1 / len(fits)) - ARC * len(labels)

    def discriminated(self, child, labels, numbers):
        strata, own, x = self.strata(labels), self.cells[child].astype(int), self.cells[numbers].T
        counts = self.counts(child, labels)[strata]
        chances, states = counts / counts.sum(axis=1, keepdims=True), np.eye(counts.shape[1])
        design = np.hstack([states[own], np.eye(strata.max() + 1)[strata]])
        means = np.linalg.lstsq(design, x)[0][: len(states)]
        left = residuals(x, design)
        precision = np.linalg.inv(left.T @ left / self.rows)
        apart = left[:, None] + means[own][:, None] - means  # [rows, states, numbers]
        logs = -np.einsum("rsi,ij,rsj->rs", apart, precision, apart) / 2
        against = (logs - logs[range(self.rows), own][:, None]).clip(max=30)
        return -logsumexp(against, axis=1, b=chances).sum()


def residuals(values, design):
    return values - design @ np.linalg.lstsq(design, values)[0]


def nats(scored, child, parents):
    return score_one_family(scored.new_scorer(), child, np.array(parents, np.uint16)) / scored.unit


@pytest.mark.parametrize("seed", range(3))
def test_every_family_gains_what_its_twin_does(seed):
    table = random_table(seed)
    scored, twin = scored_table(table, SETTINGS), Twin(table)
    for child, parents in families(len(ARITIES)):
        gain = (scored.exact_score(child, parents) - scored.exact_score(child, [])) / scored.unit
        assert gain == pytest.approx(twin.gain(child, list(parents)), abs=0.01), (child, parents)


@pytest.mark.parametrize("seed", range(4))
def test_a_family_scores_the_same_whatever_columns_lie_outside_it(seed):
    table, rng = random_table(seed), np.random.default_rng(seed)
    whole = scored_table(table, SETTINGS)
    for _ in range(25):
        child, *parents = rng.permutation(len(ARITIES))[: rng.integers(1, 5)].tolist()
        kept = sorted({child, *parents, *rng.choice(len(ARITIES), rng.integers(3)).tolist()})
        part = table.of_variables(kept)
        if part.arities.all():  # labels alone are no linear table
            part = replace(part, codes=part.codes.astype(np.uint16))
        own = nats(scored_table(part, SETTINGS), kept.index(child), [*map(kept.index, parents)])
        assert own == pytest.approx(nats(whole, child, parents), abs=1e-4)


def test_on_labels_alone_it_is_the_adaptive_score():
    table = random_table(0, (3, 2, 4))
    table = replace(table, codes=table.codes.astype(np.uint16))
    mixed, adaptive = (
        scored_table(table, ScoreSettings(score=name)) for name in ("mixed", "adaptive")
    )
    assert all(mixed.exact_score(*each) == adaptive.exact_score(*each) for each in families(3))


def test_a_weak_arc_between_a_label_and_a_number_ties_with_its_reverse():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=500)
    cells = np.array([label, 0.3 * label + rng.normal(size=500)])
    table = replace(random_table(0, (3, 0), 500), codes=cells)
    score = scored_table(table, SETTINGS).exact_score
    assert (
        score(0, []) + score(1, [0]) == score(1, []) + score(0, [1]) > score(0, []) + score(1, [])
    )


def blurred(table):
    variables = (replace(each, blur=0.1 * each.continuous) for each in table.variables)
    return replace(table, variables=tuple(variables))


def intervened(table):
    forced = np.zeros(table.codes.shape, bool)
    forced[2, :60] = forced[3, 40:120] = True
    return replace(table, forced=forced)


VARIANTS = pytest.mark.parametrize("variant", [lambda table: table, blurred, intervened])


@VARIANTS
def test_an_extension_is_exact_if_it_gains_and_the_best_is_never_missed(variant):
    scored = scored_table(variant(random_table(1)), SETTINGS)
    scorer, extender = scored.new_scorer(), scored.new_extender()
    for child, parents in families(len(ARITIES)):
        extender.wanted[:] = True
        extender.wanted[[child, *parents]] = False
        base = extend_one_family(scorer, extender, child, np.array(parents, np.uint16))
        assert base == scored.exact_score(child, parents)
        wanted = np.flatnonzero(extender.wanted)
        exact = np.array([scored.exact_score(child, [*parents, each]) for each in wanted])
        found = extender.scores[wanted]
        assert (found == exact)[found > base].all()
        if exact.max() > base + 5 * scored.unit:
            assert found.max() == exact.max()


@VARIANTS
def test_enumeration_gives_each_family_its_score_or_a_bound_on_it(variant):
    scored = scored_table(variant(random_table(2)), SETTINGS)
    every, is_bound = scored.every_family(), scored.may_score_less()
    for child, parents in families(len(ARITIES)):
        place, exact = (child, sum(1 << p for p in parents)), scored.exact_score(child, parents)
        assert every[place] >= exact if is_bound[place] else every[place] == exact


def test_the_rows_in_which_a_label_was_set_do_not_count_for_it():
    table = intervened(random_table(0))
    other = table.codes.copy()
    other[2, :60] = 1 - other[2, :60]
    one, two = (scored_table(each, SETTINGS) for each in (table, replace(table, codes=other)))
    for parents in [0], [1], [0, 1, 4], [0, 3, 4, 5]:
        assert nats(one, 2, parents) == pytest.approx(nats(two, 2, parents), abs=1e-3)


def test_a_part_scores_as_the_whole_does():
    scored, kept = scored_table(blurred(random_table(0)), SETTINGS), [6, 1, 4, 0, 5]
    part, _ = scored.part(np.array(kept))
    for child, parents in (0, [1, 2, 3]), (4, [0, 2]), *((a, [b]) for a, b in pairwise(range(5))):
        whole = nats(scored, kept[child], [kept[each] for each in parents])
        assert nats(part, child, parents) == pytest.approx(whole, abs=1e-3)

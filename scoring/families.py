"""The score of one family: a child and its parents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.cache import MISS, new_cache, recall, remember
from scoring.formulas import MAX_CELLS, Formula, new_formula, penalised, priors, term
from scoring.jit import Array, helper, inline, int64, kernel, vectorised
from scoring.primitives import family_key
from scoring.rows import Grouping, Rows, group_rows, new_grouping, split_groups


class Scorer(NamedTuple):
    """For one thread at a time. Scorers with the same rows and score may share a cache."""

    rows: Rows
    formula: Formula
    grouping: Grouping
    cache: Array


def new_scorer(
    rows: Rows,
    score: str,
    sample_size: float = 1.0,
    cache: Array | None = None,
    most_cells: float = MAX_CELLS,
) -> Scorer:
    formula = new_formula(
        score, len(rows.arities), int(rows.weights.sum()), sample_size, most_cells
    )
    return Scorer(rows, formula, new_grouping(rows), new_cache(0) if cache is None else cache)


def exact_family_score(scorer: Scorer, child: int, parents: Sequence[int]) -> int:
    """`family_score` without its floor. Raises OverflowError past MAX_CELLS cells."""
    arities = scorer.rows.arities
    configurations, arity = math.prod(int(arities[p]) for p in parents), int(arities[child])
    if configurations * arity > MAX_CELLS:
        raise OverflowError(f"its table would have more than {MAX_CELLS:.0e} cells")
    fit = _family_fit(scorer, child, np.array(parents, np.uint16))
    return fit - scorer.formula.penalty * configurations * (arity - 1)


@inline
def family_score(scorer: Scorer, child: int, parents: Array) -> int:
    key = family_key(child, parents)
    score = recall(scorer.cache, key)
    if score == MISS:
        score = count_family(scorer, int64(child), parents)
        remember(scorer.cache, key, score)
    return score


@helper
def count_family(scorer: Scorer, child: int, parents: Array) -> int:
    """`family_score` without the cache."""
    configurations = count_configurations(scorer.rows, parents)
    arity = scorer.rows.arities[child]
    if penalised(scorer.formula, 0, configurations, arity) == scorer.formula.floor:
        return scorer.formula.floor
    return penalised(scorer.formula, _fit(scorer, child, parents), configurations, arity)


@inline
def count_configurations(rows: Rows, parents: Array) -> float:
    """Seen or not. A float, because 64 binary parents overflow an integer."""
    configurations = 1.0
    for parent in parents:
        configurations *= rows.arities[parent]
    return configurations


@kernel
def score_one_family(scorer: Scorer, child: int, parents: Array) -> int:
    """`family_score` for Python."""
    return family_score(scorer, child, parents)


@kernel
def _family_fit(scorer: Scorer, child: int, parents: Array) -> int:
    return _fit(scorer, child, parents)


@vectorised
def _fit(scorer: Scorer, child: int, parents: Array) -> int:
    """The score before its penalty."""
    rows, formula, grouping, _ = scorer
    column, arity = rows.codes[child], rows.arities[child]
    cell_prior, configuration_prior = priors(formula, count_configurations(rows, parents), arity)
    count = group_rows(rows, grouping, parents)
    groups, tally = grouping.groups, grouping.tally
    if count * arity > len(tally):
        fit = -_sum_terms(scorer, count, configuration_prior)
        return fit + _sum_terms(scorer, split_groups(grouping, count, column, arity), cell_prior)
    for row in range(len(groups)):
        tally[np.uint32(groups[row] * arity + column[row])] += rows.weights[row]
    fit = 0
    for configuration in range(count):
        total = 0
        for cell in range(configuration * arity, (configuration + 1) * arity):
            total += tally[cell]
            fit += term(formula, tally[cell], cell_prior)
            tally[cell] = 0
        fit -= term(formula, total, configuration_prior)
    return fit


@helper
def _sum_terms(scorer: Scorer, count: int, prior: float) -> int:
    groups, tally = scorer.grouping.groups, scorer.grouping.tally
    for row in range(len(groups)):
        tally[groups[row]] += scorer.rows.weights[row]
    total = 0
    for group in range(count):
        total += term(scorer.formula, tally[group], prior)
        tally[group] = 0
    return total

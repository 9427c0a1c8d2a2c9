"""Which curves and products of its parents a conditional gets: those that predict unseen rows.

Stored networks, and so `Terms`, call these nonlinear terms "bends".
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from islands.networks.conditionals.family import Family
from islands.networks.conditionals.terms import Factors, NonlinearTerm, Terms
from islands.stats.selection import ForwardSelection
from islands.tables import Floats

_MOST_ROWS = 10_000  # that the terms are chosen on, which bounds the cost
_MOST_CANDIDATES = 1500  # that are held at once, which is 120 MB with so many rows
_MOST_FACTORS = 40  # whose products of two are about half of so many candidates
_MOST_TERMS = 40  # that are taken, which bounds the cost of every later question
_ROWS_PER_TERM = 10  # the usual least for a coefficient
_MOST_DEGREE = 7  # of a term. Higher powers of a squashed number hardly differ
_MOST_STATES = 8  # of a parent whose states may be factors. More would crowd out the rest
_MOST_STRATA = 200  # that are offered, which leaves room for the other candidates
_LEAST_GAIN = 0.002  # nats for each row. A term that gains less hardly changes a prediction


def nonlinear_factors(family: Family) -> list[tuple[int, int]]:
    """The factors that its nonlinear terms may be made of. Only `numbers="auto"` has any."""
    child, factors = family.variable, []
    shaped = any(each.shape for each in (child, *family.parents)) or bool(_stratifying(family))
    if (
        not shaped
        or len(child.states) == 1
        or child.straight
        or (child.continuous and not child.shape)
    ):
        return []
    if child.is_given or (
        child.series and not any(each.curves for each in (child, *family.parents))
    ):
        return []  # a series may leave the range in which a slight curve was seen
    for place, parent in enumerate(family.parents):
        if parent.shape and not parent.straight:
            factors.append((place, 1))
        elif not parent.measured and len(parent.states) <= _MOST_STATES:
            factors += [(place, state) for state in range(1, len(parent.states))]
    return factors if len(factors) <= _MOST_FACTORS else []


def _stratifying(family: Family) -> list[int]:
    """The places of a label's parents that have labels too, if there are several.

    The score counted their combinations, so the fit must be able to tell those apart.
    """
    places = [place for place, parent in enumerate(family.parents) if not parent.measured]
    is_counted = not family.variable.measured and family.cases.are_shaped
    return places if is_counted and len(places) > 1 else []


def _strata(family: Family) -> list[NonlinearTerm]:
    """The commonest of those combinations."""
    if not (places := _stratifying(family)):
        return []
    states = np.array([family.values[place] for place in places], np.intp)
    states = states[:, np.lexsort(states[::-1])]  # far sooner than np.unique along an axis
    firsts = np.flatnonzero(np.diff(states, prepend=-1).any(axis=0))
    seen, rows = states[:, firsts], np.diff(firsts, append=states.shape[1])
    commonest = seen.T[np.argsort(-rows, kind="stable")[:_MOST_STRATA]]
    return [tuple(zip(places, each, strict=True)) for each in commonest.tolist()]


def plain_terms(family: Family) -> Terms:
    """Straight ones, and the trend and season of a clock that the family's members follow."""
    clocks = [place for place, parent in enumerate(family.parents) if parent.role == "clock"]
    numbers = sorted({n for each in (family.variable, *family.parents) for n in each.rhythms})
    bends = tuple(((place, number),) for place in clocks for number in numbers)
    return Terms(family.parents, bends, _scales(family) if bends else ())


def _scales(family: Family) -> list[tuple[float, float]]:
    return [(own[0].mean, own[0].sd or 1.0) if own else (0.0, 1.0) for own in family.columns[:-1]]


def with_nonlinear_terms(family: Family, columns: Floats, responses: Floats) -> Terms:
    """By forward selection, the terms that explain what the straight `columns` have left.

    Each must gain more than the best of so many would by chance, and lower the leave-one-out error.
    Each that is taken proposes its own products with one more factor.
    """
    terms, firsts = replace(plain_terms(family), scales=_scales(family)), nonlinear_factors(family)
    some = slice(None, None, math.ceil(columns.shape[1] / _MOST_ROWS))
    factors = Factors(terms, [values[some] for values in family.values[:-1]])
    counts, mass = family.rows.counts[some], family.rows.mass[some]
    rows, roots = float(mass.sum()), np.sqrt(mass)
    basis = np.linalg.qr((columns[:, some] * roots).T)[0].T
    selection = ForwardSelection(basis, responses[:, some] * roots, counts)
    offered: list[NonlinearTerm] = []
    taken: list[NonlinearTerm] = []
    proposers: list[NonlinearTerm] = [(), *((factor,) for factor in firsts)]
    while len(taken) < min(rows / _ROWS_PER_TERM - len(columns), _MOST_TERMS):
        grown = {term for each in proposers for term in _grown(each, firsts, terms)}
        first = [] if offered else _strata(family)
        new = [*first, *sorted(grown - {*offered, *first})][: _MOST_CANDIDATES - len(offered)]
        if new:
            selection.offer(np.array([factors.product(term) for term in new]) * roots)
            offered += new
        if not offered:
            break
        shares = selection.partial_r_squared()
        best = int(shares.argmax())
        nats = -len(responses) * rows / 2 * math.log(max(1 - shares[best], 1e-12))
        price = len(responses) * math.log(rows) / 2 + math.log(len(offered))  # BIC, and the choice
        if nats < max(price, _LEAST_GAIN * rows):
            break
        proposers = [offered[best]] if selection.take_if_it_predicts(best) else []
        taken += proposers
    return replace(terms, bends=(*terms.bends, *taken))


def _grown(
    term: NonlinearTerm, firsts: list[tuple[int, int]], terms: Terms
) -> Iterator[NonlinearTerm]:
    """With one more state, or with a number's power one or two higher."""
    own = dict(term)
    degree = sum(which if terms.parents[place].measured else 1 for place, which in term)
    for place, which in firsts:
        if terms.parents[place].measured:
            for step in range(1, min(2, _MOST_DEGREE - degree) + 1):
                yield tuple(sorted((own | {place: own.get(place, 0) + step}).items()))
        elif term and place not in own:
            yield tuple(sorted((own | {place: which}).items()))

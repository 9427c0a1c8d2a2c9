"""Which curves and products of its parents a conditional gets: those that predict unseen rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from islands.networks.conditionals.family import Family
from islands.networks.conditionals.terms import Bend, Factors, Terms
from islands.tables import Floats

_MOST_ROWS, _ROWS_PER_BEND, _MOST_BENDS = 10_000, 10, 40
_MOST_DEGREE, _MOST_STATES, _MOST_FACTORS, _MOST_CANDIDATES = 7, 8, 40, 1500
_LEAST_GAIN = 0.002  # nats for each row


def bendable(family: Family) -> list[tuple[int, int]]:
    """The factors that its bends may be made of. Only `numbers="auto"` has any."""
    child, factors = family.variable, []
    shaped = any(each.shape for each in (child, *family.parents))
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


def plain_terms(family: Family) -> Terms:
    """Without bends, but for the rhythms of a clock that the family's members follow."""
    clocks = [place for place, parent in enumerate(family.parents) if parent.role == "clock"]
    numbers = sorted({n for each in (family.variable, *family.parents) for n in each.rhythms})
    bends = tuple(((place, number),) for place in clocks for number in numbers)
    return Terms(family.parents, bends, _scales(family) if bends else ())


def _scales(family: Family) -> list[tuple[float, float]]:
    return [(own[0].mean, own[0].sd or 1.0) if own else (0.0, 1.0) for own in family.columns[:-1]]


def with_bends(family: Family, columns: Floats, residuals: Floats) -> Terms:
    """One at a time, the bend that explains most of what the straight `columns` have left.

    It must gain more than the best of so many would by chance, and predict each row better from
    all the others. Each that is taken proposes its own products with one more factor.
    """
    terms, firsts = replace(plain_terms(family), scales=_scales(family)), bendable(family)
    some = slice(None, None, math.ceil(columns.shape[1] / _MOST_ROWS))
    factors = Factors(terms, [values[some] for values in family.values[:-1]])
    counts, mass = family.rows.counts[some], family.rows.mass[some]
    rows, roots = float(mass.sum()), np.sqrt(mass)
    basis, left = np.linalg.qr((columns[:, some] * roots).T)[0].T, residuals[:, some] * roots
    left -= left @ basis.T @ basis
    offered, taken = list[Bend](), list[Bend]()
    candidates, room = np.empty((0, len(roots))), np.empty(0)  # `room` is outside the basis
    proposers: list[Bend] = [(), *((factor,) for factor in firsts)]

    def unseen_error(basis: Floats, left: Floats) -> float:
        return float(((left / (1 - (basis**2).sum(axis=0) / counts).clip(1e-3)) ** 2).sum())

    while len(taken) < min(rows / _ROWS_PER_BEND - len(columns), _MOST_BENDS):
        grown = {bend for each in proposers for bend in _grown(each, firsts, terms)}
        if new := sorted(grown - {*offered})[: _MOST_CANDIDATES - len(offered)]:
            block = np.array([factors.product(bend) for bend in new]) * roots
            block /= np.linalg.norm(block, axis=1, keepdims=True).clip(1e-100)
            outside = (block**2).sum(axis=1) - ((block @ basis.T) ** 2).sum(axis=1)
            offered, candidates = offered + new, np.vstack([candidates, block])
            room = np.append(room, outside)
        if not offered:
            break
        shares = ((candidates @ left.T) ** 2).sum(axis=1) / np.where(room > 1e-6, room, np.inf)
        best, total = int(shares.argmax()), max(float((left**2).sum()), 1e-300)
        nats = -len(left) * rows / 2 * math.log(max(1 - shares[best] / total, 1e-12))
        price = len(left) * math.log(rows) / 2 + math.log(len(offered))
        if nats < max(price, _LEAST_GAIN * rows):
            break
        direction = candidates[best] - basis @ candidates[best] @ basis
        direction /= np.linalg.norm(direction)
        after = np.vstack([basis, direction]), left - np.outer(left @ direction, direction)
        room[best], proposers = 0, []
        if unseen_error(*after) < unseen_error(basis, left):
            (basis, left), proposers = after, [offered[best]]
            taken, room = taken + proposers, room - (candidates @ direction) ** 2
    return replace(terms, bends=(*terms.bends, *taken))


def _grown(bend: Bend, firsts: list[tuple[int, int]], terms: Terms) -> Iterator[Bend]:
    """With one more state, or with a number's power one or two higher."""
    own = dict(bend)
    degree = sum(which if terms.parents[place].measured else 1 for place, which in bend)
    for place, which in firsts:
        if terms.parents[place].measured:
            for step in range(1, min(2, _MOST_DEGREE - degree) + 1):
                yield tuple(sorted((own | {place: own.get(place, 0) + step}).items()))
        elif bend and place not in own:
            yield tuple(sorted((own | {place: which}).items()))

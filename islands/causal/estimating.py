"""The size of an effect, from rows without gaps, once it is known what may be adjusted for.

The target is regressed on the cause, and on whatever predicts either of them: double selection
(Belloni, Chernozhukov and Hansen 2014). That includes the chance of being treated, so the answer
holds if either that or the target is modelled well (Robins, Mark and Newey 1992).
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.overlap import described, lacking, propensity
from islands.causal.regressing import Basis, Fit, chosen
from islands.causal.robustness import Robustness, robustness_of
from islands.causal.surroundings import instruments, surroundings, within_subjects
from islands.errors import InputError
from islands.tables import Codes, Floats, Table

_ROWS_PER_COLUMN = 10  # with more, every candidate is adjusted for
_LEAST_ROWS = 3  # with each value of the cause
_UNSEEN_MEANS = 0.05, 0.95  # the quantiles between which an unseen mean of numbers is taken to lie


class Contrast(NamedTuple):
    cause: int
    values: tuple[list[float], list[float]]  # its states before and after, or a number for each
    target: int
    worth: Floats | None  # what each state of the target counts for, unless it is continuous
    origins: Sequence[int] = ()  # in a dynamic network: the parents of both ends' series


class Estimate(NamedTuple):
    effect: float  # among the rows that overlap
    error: float
    adjusted: list[int]
    robustness: Robustness
    share: float = 1.0  # of the rows that overlap
    left_out: str = ""
    rest: tuple[float, float] = 0.0, 0.0  # the bounds of the effect in the others
    free: float | None = None  # of a numeric cause's variance, the share that the adjusted leave


def estimate(rows: Table, contrast: Contrast, candidates: Sequence[int]) -> Estimate:
    cause, outcome = rows.variables[contrast.cause], _outcome(rows, contrast)
    candidates = [index for index in candidates if np.ptp(rows.codes[index])]
    if cause.measured:
        return _of_number(rows, contrast, candidates, outcome - outcome.mean())
    sides = _sides(rows, contrast)
    for side, states in zip(sides, contrast.values, strict=True):
        if rows.counts @ side < _LEAST_ROWS:
            raise InputError(
                f"Only {rows.counts @ side} rows have {cause.states[int(states[0])]!r} for "
                f"{cause.name!r}, which is too few to tell its effect."
            )
    return _of_label(rows, contrast, candidates, outcome, sides)


def unadjustable(rows: Table, contrast: Contrast) -> tuple[float, float]:
    """The bounds of an effect where no like cases differ in the cause."""
    return _bounds(rows.mass, _outcome(rows, contrast), _sides(rows, contrast), contrast.worth)


def _sides(rows: Table, contrast: Contrast) -> list[Codes]:
    """Which rows have the cause's value before, and which its value after."""
    return [np.isin(rows.codes[contrast.cause], values) for values in contrast.values]


def _outcome(rows: Table, contrast: Contrast) -> Floats:
    target: Floats = rows.codes[contrast.target]
    return target if contrast.worth is None else contrast.worth[target.astype(np.intp)]


def _of_label(
    rows: Table, contrast: Contrast, candidates: Sequence[int], outcome: Floats, sides: list[Codes]
) -> Estimate:
    treated, compared = 1.0 * sides[1], sides[0] | sides[1]
    dose = np.array([treated, ~compared])  # other states get a level of their own
    basis, adjusted, columns = _confounders(rows, contrast, candidates, dose, outcome)
    chances = propensity(rows, columns, treated, compared)
    columns = np.vstack([columns, chances])
    kinds = adjusted
    if series := rows.variables[contrast.cause].series:  # that a state lasts is no kind of case
        kinds = [index for index in adjusted if rows.variables[index].series != series]
        chances = propensity(rows, Basis(rows, kinds).straight, treated, compared)
    inside = ~lacking(rows, kinds, chances, sides)
    if min(rows.counts @ (side & inside) for side in sides) < _LEAST_ROWS:
        raise InputError(
            f"{rows.names[contrast.cause]!r} follows all but exactly from the variables that come "
            "before it, so no like cases differ in it, and the rows cannot tell its effect."
        )
    usual = Fit(np.vstack([columns, dose]), rows).coefficients(outcome)[:-2] @ columns
    modifiers = np.vstack([columns[1:], usual])

    def features(values: Floats) -> Floats:
        return np.vstack([values, values * modifiers])

    ends = 0 * treated, 0 * treated + 1
    used = compared & (inside | bool(series))  # to pick steps by their past would bias the rest
    effect, error, freedom = _fitted(
        rows, contrast, columns, features, treated, ends, outcome, used, inside
    )
    robustness = robustness_of(rows, basis, treated, outcome, effect, error, freedom)
    found = Estimate(effect, error, adjusted, robustness)
    if inside.all():
        return found
    rest = _bounds(rows.mass * ~inside, outcome, sides, contrast.worth)
    share = float(np.average(inside, weights=rows.mass))
    return found._replace(share=share, left_out=described(rows, kinds, ~inside), rest=rest)


def _of_number(
    rows: Table, contrast: Contrast, candidates: Sequence[int], outcome: Floats
) -> Estimate:
    cause = rows.variables[contrast.cause]
    dose = cause.as_numbers(rows.codes[contrast.cause])
    if not (sd := float(dose.std())):
        raise InputError(
            f"{cause.name!r} has one value in these rows, so they cannot tell its effect."
        )
    normal, mean = cause.to_normal(dose), dose.mean()

    def forms(values: Floats) -> Floats:
        scores = (cause.to_normal(values) - normal.mean()) / normal.std()
        return np.array([(values - mean) / sd, scores, *np.tanh(scores / 2) ** np.c_[1:6]])

    own = forms(dose)
    basis, adjusted, columns = _confounders(rows, contrast, candidates, own[:2], outcome)
    left = Fit(columns, rows).left(np.vstack([own[:2], outcome]))
    if (left[0] ** 2).mean() < 1e-6:
        raise InputError(f"{cause.name!r} follows exactly from the variables that come before it.")
    fits = (left[:2] @ (left[2] * rows.mass)) ** 2 / (left[:2] ** 2 @ rows.mass)
    by_ranks = (fits[1] - fits[0]) * rows.worth > 2 * (left[2] ** 2 @ rows.mass)
    by_ranks &= rows.subjects is None  # since levels and trends would decide that

    def features(values: Floats) -> Floats:
        curves = forms(values)[[1, 0, *range(2, len(own))] if by_ranks else slice(None)]
        return np.vstack([curves, curves[0] * columns[1:]])

    ends = [np.full(len(dose), cause.as_numbers(value)) for [value] in contrast.values]
    every = np.ones(len(dose), bool)
    effect, error, freedom = _fitted(
        rows, contrast, columns, features, dose, ends, outcome, every, every
    )
    robustness = robustness_of(rows, basis, own[0], outcome, effect, error, freedom)
    return Estimate(effect, error, adjusted, robustness, free=float((left[0] ** 2).mean()))


def _confounders(
    rows: Table, contrast: Contrast, candidates: Sequence[int], dose: Floats, outcome: Floats
) -> tuple[Basis, list[int], Floats]:
    """With the variables that are adjusted for, and all their columns."""
    basis, adjusted = Basis(rows, candidates), list(candidates)
    if (count := len(straight := basis.straight)) * _ROWS_PER_COLUMN > rows.worth:
        least, most = max(math.log(count), 2), max(rows.worth // _ROWS_PER_COLUMN, 1)
        picked = chosen(straight[:1], straight, dose[0], rows, least, most)
        picked += chosen(np.vstack([straight[:1], dose]), straight, outcome, rows, least, most)
        basis = Basis(rows, adjusted := sorted({*basis.owners[picked].tolist()}))
    columns = [basis.straight, basis.bends(dose[0]), basis.bends(outcome, dose)]
    if rows.forced is not None and 0 < rows.forced[contrast.cause].mean() < 1:
        # An experiment may have other cases.
        columns.append(rows.forced[[contrast.cause]].astype(float))
    return basis, adjusted, np.vstack(columns)


def _fitted(
    rows: Table,
    contrast: Contrast,
    columns: Floats,
    features: Callable[[Floats], Floats],
    dose: Floats,
    ends: Sequence[Floats],
    outcome: Floats,
    used: Codes,
    among: Codes,
) -> tuple[float, float, int]:
    """The mean effect `among` some rows, its standard error, and the degrees of freedom.

    The first of the cause's `features` always counts. The others, by which its effect curves or
    differs between cases, count where the rows that are `used` show them.
    """
    cause, target, both = contrast.cause, contrast.target, np.array([dose, outcome])
    around = surroundings(rows, cause, target, contrast.origins, both, columns[1:])
    if (used := used & around.usable).sum() <= _LEAST_ROWS and rows.subjects is not None:
        raise InputError(f"{used.sum()} rows are too few to tell this effect.")
    part, own, seen = rows.recounted(rows.counts * used), features(dose)[:, used], outcome[used]
    columns, whole = np.vstack([columns, around.columns])[:, used], own[0].var()
    levels = own, columns
    if around.within:
        columns, own, [seen] = (within_subjects(part, x) for x in (columns, own, seen[None]))
        columns *= (columns.std(axis=1) > 1e-9)[:, None]
    if part.subjects is not None and Fit(columns, part).left(own[0]).var() <= 1e-6 * whole:
        raise InputError(f"{rows.names[cause]!r} follows exactly from the subject and the step.")
    base, least = np.vstack([columns, own[0]]), 3 + 1.5 * math.log(len(own))
    more = chosen(base, own[1:], seen, part, least, part.worth // (3 * _ROWS_PER_COLUMN))
    kept = [0, *(place + 1 for place in more)]
    fit = Fit(design := np.vstack([own[kept], columns]), part)
    if around.within and part.lags:
        known = instruments(part, np.vstack([levels[0][kept], levels[1]]))
        fit = Fit(design - Fit(known, part).left(design), part)
    if fit.freedom < _LEAST_ROWS:
        raise InputError(f"{part.row_count:,} rows are too few to tell this effect.")
    changes, shares = (features(ends[1]) - features(ends[0]))[kept], rows.mass * among
    shares = shares / shares.sum()
    slopes = fit.coefficients(seen)
    effects, seen = slopes[: len(kept)] @ changes, seen + slopes @ (fit.columns - design)
    sway = changes @ shares @ fit.root[: len(kept)] @ fit.root.T @ fit.columns
    variance = part.variance_of_sum(sway * fit.weights * fit.unseen(seen))
    variance += rows.variance_of_sum((effects - effects @ shares) * shares / rows.counts)
    units = fit.freedom if part.clusters is None else max(int(part.clusters.max()), 1)
    return float(effects @ shares), math.sqrt(variance * (1 + 2 / units)), fit.freedom


def _bounds(
    mass: Floats, outcome: Floats, sides: Sequence[Codes], worth: Floats | None
) -> tuple[float, float]:
    """Manski's (1990): what was not seen of a row may be anything that the target can be."""
    ends = np.quantile(outcome, _UNSEEN_MEANS) if worth is None else np.sort(worth)[[0, -1]]
    before, after = (np.where(side, outcome, ends[:, None]) @ mass / mass.sum() for side in sides)
    return float(after[0] - before[1]), float(after[1] - before[0])

"""Whether all kinds of case are seen with both values of a cause, and which are not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.arrays import TINY
from islands.stats.ranks import rounded
from islands.tables import Codes, Floats, Table, plain

# A value's chance as a part of its usual one, and the share of the rows that may be below that.
_TOO_RARE = (0.1, 0.25), (0.02, 0.05)
_BY_CHANCE = 0.001  # the p-value of a likelihood-ratio test
_LEAST_EXPECTED = 8  # rows with a value of the cause, for it to be telling that there are none


class Overlap(NamedTuple):
    """The cases for which the rows can tell an effect.

    Attributes
    ----------
    share : float
        The share of the rows that are of kinds which are seen with both values of the cause.
    low : float
        The lower end of the interval of the effect among those.
    high : float
        Its upper end.
    left_out : str
        In words, the kind of case that nearly always has the same value of the cause, if any.
    """

    share: float
    low: float
    high: float
    left_out: str


def outside_overlap(
    rows: Table, adjusted: Sequence[int], propensity: Floats, terms: int, arms: Sequence[Codes]
) -> Codes:
    """The rows of kinds that hardly ever have one of the two `arms`.

    A propensity score of many `terms` finds such rows by chance, so it must first beat chance.
    """
    usual, out = np.average(propensity, weights=rows.mass), np.zeros(len(propensity), bool)
    rarity = np.minimum(propensity / usual, (1 - propensity) / (1 - usual))
    mass = rows.mass * (arms[0] | arms[1])
    chances = np.where(arms[1], propensity, 1 - propensity).clip(TINY)
    plain = np.average(arms[1], weights=mass)
    gain = mass @ np.log(chances / np.where(arms[1], plain, 1 - plain))
    beats_chance = scipy.special.chdtrc(terms, max(2 * gain, 0)) < _BY_CHANCE
    for least, share in _TOO_RARE:
        if beats_chance and np.average(rarity < least, weights=rows.mass) > share:
            out |= rarity < least
    for index in (index for index in adjusted if rows.arities[index]):
        states = rows.codes[index].astype(np.intp)
        for arm in arms:
            expected = np.bincount(states, rows.mass) * np.average(arm, weights=rows.mass)
            out |= ((np.bincount(states, arm) == 0) & (expected >= _LEAST_EXPECTED))[states]
    return out


def described(rows: Table, adjusted: Sequence[int], out: Codes) -> str:
    """By the one condition that matches them best."""

    def match(condition: tuple[str, Codes]) -> float:
        both, either = (rows.mass @ join(condition[1], out) for join in (np.minimum, np.maximum))
        return float(both / either)

    best = max((each for index in adjusted for each in _conditions(rows, index)), key=match)
    return f"{'those' if match(best) > 0.95 else 'mainly those'} whose {best[0]}"


def _conditions(rows: Table, index: int) -> Iterator[tuple[str, Codes]]:
    variable, cells = rows.variables[index], rows.codes[index]
    for word, holds in ("is", np.equal), ("is not", np.not_equal):
        for code, state in enumerate(() if variable.graded else variable.states):
            yield f"{variable.name!r} {word} {state!r}", holds(cells, code)
    if not variable.measured:
        return
    numbers = variable.as_numbers(cells)
    room = float(np.std(numbers))
    if room:
        for cut in np.unique(np.quantile(numbers, np.linspace(0.05, 0.95, 19), method="lower")):
            cut = rounded(cut, room) if variable.continuous else cut
            [shown] = variable.decode(
                (variable.nearest if variable.ordered else np.asarray)(np.array([cut]))
            )
            yield f"{variable.name!r} is over {plain(shown)}", numbers > cut
            yield f"{variable.name!r} is at most {plain(shown)}", numbers <= cut

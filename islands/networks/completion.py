"""Give values to what a row lacks, by asking a model only for probabilities."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from islands.networks.blend import Blend
from islands.networks.inference import likeliest_row
from islands.networks.inference.inferred import Inferred
from islands.networks.logs import draw_states
from islands.networks.posteriors import best_guesses, chances_in
from islands.tables import Codes, gaps_in

_CELLS_AT_ONCE, _MOST_CLIMBS, _FEW_COMBINATIONS = 1 << 23, 50, 4096


def completed(
    model: Blend, codes: Codes, targets: Iterable[int], seed: int, draw: bool = False
) -> tuple[Codes, bool]:
    """With the targets' gaps filled in turn, and whether every probability was exact."""
    codes, rng, exact = codes.copy(), np.random.default_rng(seed), True
    for target in targets:
        [rows], variable = gaps_in(codes[target]).nonzero(), model.variables[target]
        if not len(rows):
            continue
        inferred = model.infer(codes[:, rows], target, seed, True)
        chances, exact = chances_in(inferred, "Data row {}", rows), exact and inferred.exact
        if mixture := inferred.mixture:
            values = (
                mixture.draw(variable, rng)
                if draw
                else variable.possible(mixture.moments(variable)[0])
            )
        elif draw:
            values = draw_states((inferred.logs - inferred.logs.max(axis=0)).T, len(rows), rng)
        else:
            values = best_guesses(variable, chances)
        codes[target, rows] = values
    return codes, exact


def count_combinations(model: Blend, targets: Iterable[int]) -> int:
    return math.prod(len(model.variables[target].states) for target in targets)


def combinations(model: Blend, row: Codes, targets: Sequence[int], seed: int) -> Inferred:
    """As if the targets were one variable, in whose states the last of them changes fastest."""
    states, count = [], count_combinations(model, targets)
    left = np.arange(count)
    for target in reversed(targets):
        left, own = np.divmod(left, len(model.variables[target].states))
        states.append(own)
    wanted, given = np.reshape(states[::-1], (-1, count)), row[targets]
    [agreeing] = (gaps_in(given) | (given == wanted)).all(axis=0).nonzero()
    logs, exact = np.full((count, 1), -np.inf), True
    for some in np.array_split(agreeing, math.ceil(len(agreeing) * len(row) / _CELLS_AT_ONCE)):
        rows = row.repeat(len(some), axis=1)
        rows[targets] = wanted[:, some]
        inferred = model.infer(rows, None, seed)
        logs[some], exact = inferred.logs.T, exact and inferred.exact
    return Inferred(logs, exact)


def likeliest(model: Blend, row: Codes, targets: Sequence[int], seed: int) -> tuple[Codes, bool]:
    """The row with the targets' likeliest states, and whether none can be likelier."""
    alone = len(model.members) == 1 and len(row) == len(model.members[0].variables)
    if alone and (best := likeliest_row(model.members[0], row, targets)) is not None:
        return best, True
    if count_combinations(model, targets) <= _FEW_COMBINATIONS:
        (logs, exact, _), row = combinations(model, row, targets, seed), row.copy()
        arities = [len(model.variables[target].states) for target in targets]
        row[targets, 0] = np.unravel_index(logs.argmax(), arities)
        return row, exact
    starts = [  # each member's own likeliest states, in its likeliest cluster
        np.delete(best, member.latent, axis=0)
        for member, padded in (() if alone else model.each(row))
        if (best := likeliest_row(member, padded, [*targets, *member.latent])) is not None
    ]
    starts = starts or [completed(model, row, targets, seed)[0]]
    return _climbed(model, np.hstack(starts), targets, seed), False


def _climbed(model: Blend, starts: Codes, targets: Sequence[int], seed: int) -> Codes:
    """The likeliest of these rows, with one state after another changed while that gains."""
    changes = [(t, state) for t in targets for state in range(len(model.variables[t].states))]
    (changed, states), rows = np.array(changes).T, starts
    best = rows[:, [model.infer(rows, None, seed).logs[0].argmax()]]
    for _ in range(_MOST_CLIMBS):
        rows = best.repeat(len(changes) + 1, axis=1)  # the first stays, and wins a tie
        rows[changed, np.arange(len(changes)) + 1] = states
        chosen = rows[:, [model.infer(rows, None, seed).logs[0].argmax()]]
        if np.array_equal(chosen, best, equal_nan=True):
            break
        best = chosen
    return best

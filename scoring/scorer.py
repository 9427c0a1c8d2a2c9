"""The one way in which a search reaches a score.

A kernel may use three things, and knows nothing of how they are worked out:

- `family_score`, the score of one variable (the child) with a set of parents;
- `score_extensions`, the same for that set plus one more parent, for every choice of that parent;
- `scorer.unit`, the fixed-point steps in one nat.

A table that is `stepwise` can also change a whole set of parents in one call, by `grow_parents`, or
by `pool_variables` and `prune_parents`. The memetic search then needs no pool of scored sets.
If it is also `lean`, it is too wide for `score_extensions` and `grow_parents`. Candidates for
parents then come from `ScoredTable.closest`, and are pooled and pruned.

Each kind of table supplies them in a package of its own, such as `discrete/`. It subclasses
`ScoredTable`, and registers its own `compute_family` and `compute_extensions`. numba chooses among
them by type as it compiles, so the choice costs nothing, and no other kind is ever compiled.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from scoring.bundles import bundle
from scoring.cache import MISS, new_cache, recall, remember
from scoring.jit import Array, inline, int64, kernel, per_kind
from scoring.primitives import family_key

ABSENT, OPTIONAL, FIXED = range(3)  # the roles of parents in `prune_parents`
MOST_POOLED_PARTNERS = 30  # the candidates that a lean table can pool with a family


@bundle
class Scorer(NamedTuple):
    """For one thread at a time. Scorers of the same `ScoredTable` may share a cache."""

    unit: float
    cache: Array
    own: Any  # the data and scratch space of this kind of table, as a named tuple


@bundle
class Extender(NamedTuple):
    """One thread's space for `score_extensions`: `wanted` goes in, and `scores` comes out."""

    wanted: Array  # bool[variables]: the candidate parents
    scores: Array  # int64[variables]
    own: Any  # as in Scorer


class ScoredTable(ABC):
    """A table prepared for one score. It is read-only, and threads and Ray's actors share it."""

    variables: int
    row_count: int
    unit: float
    regresses = stepwise = lean = False
    parameter_price: float  # if it is stepwise: about the nats that one more coefficient must gain

    def new_scorer(self, cache: Array | None = None) -> Scorer:
        return Scorer(self.unit, new_cache(0) if cache is None else cache, self._for_scorer())

    def new_extender(self) -> Extender:
        wanted, scores = np.zeros(self.variables, bool), np.zeros(self.variables, np.int64)
        return Extender(wanted, scores, self._for_extender())

    @abstractmethod
    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        """`family_score`, but for a family of any size. It may raise OverflowError."""

    def every_family(self) -> Array:
        """int64[child, set of parents], where a set has a bit for each variable.

        A set that has the child in it scores anything.
        """
        return np.array([self._with_each_set(v, self.variables) for v in range(self.variables)])

    def may_score_less(self) -> Array:
        """bool[child, set of parents]: where `every_family` has only an upper bound."""
        return np.zeros((self.variables, 1 << self.variables), bool)

    @property
    def enumeration_work(self) -> int:
        """Roughly the work of `every_family`."""
        return 2**self.variables * self.sweep_work

    @abstractmethod
    def by_likelihood(self) -> "ScoredTable":
        """The same table, scored by the plain log-likelihood."""

    @abstractmethod
    def part(self, variables: Array) -> tuple[Self, int]:
        """A table of only these variables, and the work of making it.

        A family scores the same in it, but for the rounding of a regression,
        and `score_extensions` costs less.
        """

    @property
    def draft(self) -> "ScoredTable | None":
        """A stepwise table whose score is much quicker, and leads to nearly the same networks."""
        return None

    def new_district_space(self) -> Any:
        """If it is stepwise: one thread's scratch space for `district_gain`."""
        raise NotImplementedError

    def closest(
        self, children: Array, given: list[list[int]], wanted: Array, count: int
    ) -> tuple[list[list[int]], int]:
        """If it is lean: for each child, about `count` variables that tell most of it beyond those
        `given`, best first, and the work. `wanted` is bool[children, variables].
        """
        raise NotImplementedError

    @property
    @abstractmethod
    def sweep_work(self) -> int:
        """Roughly the work of one `score_extensions` for each variable."""

    def _with_each_set(self, child: int, among: int) -> Array:
        """The child's score with each set of the first `among` variables as its parents."""
        scores, parents = np.zeros(1 << among, np.int64), np.zeros(among, np.uint16)
        _score_each_set(self.new_scorer(), child, parents, scores)
        return scores

    @abstractmethod
    def _for_scorer(self) -> Any:
        """A new `Scorer.own`."""

    @abstractmethod
    def _for_extender(self) -> Any:
        """A new `Extender.own`."""


@inline
def family_score(scorer: Scorer, child: int, parents: Array) -> int:
    """A family that is too large to fit scores `units.family_floor`."""
    key = family_key(child, parents)
    score = recall(scorer.cache, key)
    if score == MISS:
        score = compute_family(scorer.own, int64(child), parents)
        remember(scorer.cache, key, score)
    return score


@inline
def score_extensions(
    scorer: Scorer, extender: Extender, child: int, parents: Array
) -> tuple[int, int]:
    """Set `extender.scores[z]` for each wanted z, which must be outside the family.

    A score is exact if it beats that of `parents` alone; otherwise it may be an estimate.
    Returns the score of `parents` alone, and the work done, in roughly nanoseconds.
    """
    return compute_extensions(scorer.own, extender, int64(child), parents)


@per_kind
def compute_family(own: Any, child: int, parents: Array) -> int:
    """`family_score` without the cache."""
    raise NotImplementedError


@per_kind
def compute_extensions(own: Any, extender: Extender, child: int, parents: Array) -> tuple[int, int]:
    """As `score_extensions`."""
    raise NotImplementedError


@per_kind
def grow_parents(
    own: Any, extender: Extender, child: int, parents: Array, count: int, toll: float
) -> tuple[int, int]:
    """To the first `count` of `parents`, append the best wanted one while any fits and gains.

    It must gain more than `toll` nats. Returns their new number, and the work.
    """
    raise NotImplementedError


@per_kind
def pool_variables(own: Any, extender: Extender, members: Array) -> int:
    """Get ready to prune among these variables, who are at most two families. Returns the work."""
    raise NotImplementedError


@per_kind
def prune_parents(
    own: Any, extender: Extender, members: Array, child: int, roles: Array, most: int, toll: float
) -> tuple[int, int]:
    """Drop the worst parent of `members[child]` while the family is too large, or that parent
    gains no more than `toll` nats.

    `roles` has one for each pooled member. The child's is ABSENT, and so becomes a dropped one's.
    Returns the family's score, which may be off by rounding, and the work.
    """
    raise NotImplementedError


@per_kind
def district_gain(
    own: Any, space: Any, members: Array, parents: Array, spouses: Array, rough: bool
) -> int:
    """What hidden causes add to the scores of the members' families, less their prices.

    `members` are ascending, and are all that such causes join. `parents` and `spouses` have a row
    for each variable: a number, and then so many variables. A `rough` gain is quicker, and seldom
    too low.
    """
    raise NotImplementedError


@kernel
def score_one_family(scorer: Scorer, child: int, parents: Array) -> int:
    """`family_score` for Python."""
    return family_score(scorer, child, parents)


@kernel
def extend_one_family(scorer: Scorer, extender: Extender, child: int, parents: Array) -> int:
    """`score_extensions` for Python. Returns the score of `parents` alone."""
    return score_extensions(scorer, extender, child, parents)[0]


@kernel
def _score_each_set(scorer: Scorer, child: int, parents: Array, scores: Array) -> None:
    """`parents` is scratch."""
    for members in range(len(scores)):
        if members >> child & 1:
            continue
        count = 0
        for variable in range(len(parents)):
            if members >> variable & 1:
                parents[count] = variable
                count += 1
        scores[members] = compute_family(scorer.own, child, parents[:count])

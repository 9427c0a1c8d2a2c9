"""The questions about one case: what follows from some evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from islands.errors import InputError, logger
from islands.networks.completion import combinations, count_combinations, likeliest
from islands.networks.evidence import Evidence, with_likelihoods
from islands.networks.inference import infer_each
from islands.networks.inference.inferred import Inferred
from islands.networks.labelled import Labelled
from islands.networks.posteriors import (
    JointState,
    Posterior,
    chances_in,
    posterior_of,
    sampling_error,
)
from islands.settings.questions import IntervalSettings
from islands.settings.search import SeedSettings
from islands.tables import Label, Variable, gaps_in
from islands.tables.limits import MAX_COMBINATIONS

_REPEATS = 4


class Queries(Labelled):
    def query(
        self,
        target: Label,
        evidence: Evidence | None = None,
        *,
        likelihood: Evidence | None = None,
        level: float = 0.9,
        seed: int = 0,
    ) -> Posterior:
        """Compute the distribution of one variable, given what is known of others.

        The answer is exact unless that would be too costly. It is then estimated by random
        sampling, and a warning gives the answer's `error`.

        Parameters
        ----------
        target : label
            The name of the variable to ask about.
        evidence : dict or Series, optional
            The observed state of each known variable, by name. A continuous variable takes a
            number, and a binned one may. Where you know less, give a list of the states that it may
            have, or a `Range` of numbers.
        likelihood : dict, optional
            Uncertain evidence. For a variable, it has a dict that says how likely each state would
            make what you saw. Only their ratios matter.
        level : float, default 0.9
            For the `bootstrap` of a result, the share of samples in which the answer's `intervals`
            are meant to hold the truth.
        seed : int, default 0
            The seed of the random numbers, which matters only if the answer has to be sampled.

        Returns
        -------
        Posterior
            A dict from each state of `target` to its probability. For a continuous target it is a
            `ContinuousPosterior`, with the mean, the standard deviation and quantiles.

        Raises
        ------
        InputError
            If a variable or state is unknown, or the evidence has probability 0.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> round(asia.query("lung")["yes"], 3)
        0.055
        >>> round(asia.query("lung", {"smoke": "yes", "xray": "yes"})["yes"], 3)
        0.646
        """
        [posterior] = self.marginals(
            [target], with_likelihoods(evidence, likelihood), level=level, seed=seed
        ).values()
        return posterior

    def marginals(
        self,
        targets: Iterable[Label] | None = None,
        evidence: Evidence | None = None,
        *,
        likelihood: Evidence | None = None,
        level: float = 0.9,
        seed: int = 0,
    ) -> dict[Label, Posterior]:
        """Answer `query` for several variables, each on its own, with the same evidence.

        They share the work, so this is much quicker than a query for each.

        Parameters
        ----------
        targets : list, optional
            The names of the variables to ask about. The default is all of them.
        evidence : dict or Series, optional
            What is known, as for `query`.
        likelihood : dict, optional
            As for `query`.
        level : float, default 0.9
            As for `query`.
        seed : int, default 0
            As for `query`.

        Returns
        -------
        dict
            The `Posterior` of each target, by name.

        Raises
        ------
        InputError
            If a variable or state is unknown, or the evidence has probability 0.
        """
        blend, codes = self.blend.given(with_likelihoods(evidence, likelihood))
        asked = IntervalSettings.check({"level": level, "seed": seed})
        indices = self._targets(targets)
        variables = [self._variables[index] for index in indices]
        alone = blend.ignores_evidence(None)

        def ask(places: list[int], seed: int) -> list[Sequence[Inferred]]:
            some = [indices[place] for place in places]
            answers = (infer_each(*each, some, seed, alone) for each in blend.each(codes))
            return list(zip(*answers, strict=True))

        posteriors = self._posteriors(variables, ask, asked)
        return {v.name: own for v, own in zip(variables, posteriors, strict=True)}

    def joint(
        self,
        targets: Iterable[Label],
        evidence: Evidence | None = None,
        *,
        likelihood: Evidence | None = None,
        level: float = 0.9,
        seed: int = 0,
    ) -> Posterior:
        """Compute the probability of each combination of the states of some discrete variables.

        Parameters
        ----------
        targets : list
            The names of the variables. Their states may have up to 65,536 combinations.
        evidence : dict or Series, optional
            What is known, as for `query`.
        likelihood : dict, optional
            As for `query`.
        level : float, default 0.9
            As for `query`.
        seed : int, default 0
            As for `query`.

        Returns
        -------
        Posterior
            A dict from each tuple of states, in the order of `targets`, to its probability.

        Raises
        ------
        InputError
            If a target is unknown or continuous, or the evidence is unknown or has probability 0.

        Examples
        --------
        >>> import islands
        >>> both = islands.load("asia").joint(["lung", "bronc"], {"smoke": "yes"})
        >>> round(both["yes", "no"], 3)
        0.04
        """
        blend, codes = self.blend.given(with_likelihoods(evidence, likelihood))
        asked = IntervalSettings.check({"level": level, "seed": seed})
        indices = self._discrete(self._targets(targets))
        if count_combinations(blend, indices) > MAX_COMBINATIONS:
            raise InputError(
                f"The states of these {len(indices):,} variables have over {MAX_COMBINATIONS:,} "
                "combinations. Ask about fewer variables, or only for their most probable states."
            )
        variables = [self._variables[index] for index in indices]
        states: Any = tuple(product(*(variable.states for variable in variables)))
        together = Variable(", ".join(str(variable.name) for variable in variables), states)
        each = [replace(blend, members=[member]) for member in blend.members]

        def ask(_places: list[int], seed: int) -> list[Sequence[Inferred]]:
            return [[combinations(one, codes, indices, seed) for one in each]]

        return self._posteriors([together], ask, asked)[0]

    def most_probable(
        self,
        targets: Iterable[Label] | None = None,
        evidence: Evidence | None = None,
        *,
        likelihood: Evidence | None = None,
        seed: int = 0,
    ) -> JointState:
        """Find the likeliest combination of the states of some discrete variables.

        It need not consist of each variable's own likeliest state. The answer is exact for a
        discrete network unless that would be too costly, and for any model if there are few
        combinations. Otherwise it is the best that a local search finds, and a warning is logged.

        Parameters
        ----------
        targets : list, optional
            The names of the variables. The default is every discrete one whose state is not given.
        evidence : dict or Series, optional
            What is known, as for `query`.
        likelihood : dict, optional
            As for `query`.
        seed : int, default 0
            As for `query`.

        Returns
        -------
        JointState
            A dict from each target to its state, with the `probability` of them all together.

        Raises
        ------
        InputError
            If a target is unknown or continuous, or the evidence is unknown or has probability 0.

        Examples
        --------
        >>> import islands
        >>> state = islands.load("asia").most_probable(["lung", "tub"], {"either": "yes"})
        >>> state, round(state.probability, 2)
        ({'lung': 'yes', 'tub': 'no'}, 0.84)
        """
        (blend, codes), seed = (
            self.blend.given(with_likelihoods(evidence, likelihood)),
            SeedSettings.check({"seed": seed}).seed,
        )
        unknown = gaps_in(codes[:, 0])
        if targets is None:
            targets = [v.name for i, v in enumerate(self._variables) if v.states and unknown[i]]
        indices = self._discrete(self._targets(targets))
        chances_in(given := blend.infer(codes, None, seed), "The evidence")
        row, exact = likeliest(blend, codes, [index for index in indices if unknown[index]], seed)
        found = blend.infer(row, None, seed)
        return JointState(
            {self._variables[i].name: self._variables[i].decode(row[i])[0] for i in indices},
            float(found.logs[0, 0] - given.logs[0, 0]),
            exact and found.exact and given.exact,
        )

    def _posteriors(
        self,
        variables: Sequence[Variable],
        ask: Callable[[list[int], int], list[Sequence[Inferred]]],
        asked: IntervalSettings,
    ) -> list[Posterior]:
        """`ask` gives each member's answers about some of the variables, by their places.

        A sampled answer is asked for again with other seeds, which shows its error.
        """
        runs, posteriors = [[own] for own in ask([*range(len(variables))], asked.seed)], []
        sampled = [place for place, [own] in enumerate(runs) if not all(a.exact for a in own)]
        for seed in np.random.SeedSequence(asked.seed).generate_state(_REPEATS * bool(sampled)):
            for place, answers in zip(sampled, ask(sampled, int(seed)), strict=True):
                runs[place].append(answers)
        for variable, own in zip(variables, runs, strict=True):
            members = zip(*own, strict=True)
            pooled = [
                each[0] if each[0].exact else Inferred.averaged(each, None) for each in members
            ]
            posteriors.append(posterior := self._posterior(variable, pooled, asked.level))
            if not posterior.exact:
                posterior.error = sampling_error(variable, [self._mixed(variable, a) for a in own])
                text = "The posterior of %r is approximate: it was sampled, with an error of %.2g."
                logger.warning(text, variable.name, posterior.error)
        return posteriors

    def _posterior(
        self, variable: Variable, answers: Sequence[Inferred], level: float
    ) -> Posterior:
        return posterior_of(variable, self._mixed(variable, answers))

    def _mixed(self, variable: Variable, answers: Sequence[Inferred]) -> Inferred:
        """From what each member infers of the variable."""
        index = self._names.index(variable.name, "") if variable.name in self._names else None
        return self.blend.averaged(answers, index)

    def _targets(self, targets: Iterable[Label] | None) -> list[int]:
        targets = [targets] if isinstance(targets, str) else targets
        names = self.variables if targets is None else targets
        self.blend.caution(indices := [self._names.index(name, "the query") for name in names])
        return indices

    def _discrete(self, targets: list[int]) -> list[int]:
        for variable in (self._variables[index] for index in targets):
            if variable.continuous:
                raise InputError(f"{variable.name!r} is continuous, and has no states to combine.")
        if not 0 < len(targets) == len(set(targets)):
            raise InputError("Ask about at least one discrete variable, and about each only once.")
        return targets

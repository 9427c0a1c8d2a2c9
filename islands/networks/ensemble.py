"""Several networks that answer as one, by averaging their probabilities or by voting."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Never, Self, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.blend import Blend
from islands.networks.inference.inferred import Inferred
from islands.networks.model import Model
from islands.networks.network import Network
from islands.networks.posteriors import Posterior, figures_of, interval
from islands.networks.voting import BayesRule, fit_rule, vote
from islands.settings.base import without_unset
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import AskKeywords
from islands.settings.questions import AskSettings, PredictSettings
from islands.tables import Codes, Label, Variable
from islands.tables.read.sources import Data


class Dendrogram(NamedTuple):
    """The tree of clusters from which the members of an ensemble were chosen.

    Its leaves are the candidate networks, numbered from 0 with the best first. The two closest
    clusters are merged again and again, where clusters are as close as their closest networks
    (single linkage). The tree is then cut, and the best network of each cluster becomes a member.

    Attributes
    ----------
    merges : list of list
        A row for each merge, in the form that `scipy.cluster.hierarchy.dendrogram` draws: the
        numbers of the two clusters, their distance, and the number of leaves in the new cluster.
        Distances are in bits: with n variables, each added, missing or reversed arc counts log2(n *
        (n - 1)).
    members : list of int
        The number of each member's leaf, in the order of `Ensemble.members`.
    """

    merges: list[list[float]]
    members: list[int]


def _shares(weights: Sequence[float], members: int) -> list[float]:
    given = np.array(weights, float)
    if given.shape != (members,) or not (given.min() > 0 and np.isfinite(given.sum())):
        raise InputError(f"An ensemble of {members} needs as many weights, all above 0.")
    shares: list[float] = (given if abs(given.sum() - 1) < 1e-12 else given / given.sum()).tolist()
    return shares


class Ensemble(Model):
    """Several networks over the same variables, which answer questions together.

    An ensemble is a mixture: the probability of a row is the mean of the probabilities that the
    members give it. The members usually have equal weights, because weights taken from their scores
    would leave almost nothing to any but the best. In a query, a member counts for more when it
    finds the evidence more probable.

    Get one by giving `learn` the `ensemble` setting or `aim="prediction"`, or build one from a list
    of networks.

    Attributes
    ----------
    members : list of Network
        The networks. With the `ensemble` setting, the one with the best score is first. With
        `aim="prediction"`, a member may have one more variable than the ensemble, "(cluster)",
        which is never observed.
    dendrogram : Dendrogram or None
        The clustering from which the search chose the members.
    rule : BayesRule or None
        A voting rule for predicting one variable, if `with_rule` or the `target` setting of `learn`
        fitted one. It is used only when a prediction is given `rule="bayes"`.
    resampled : bool
        Whether each member was learned from its own resample of the table, as in the `bootstrap` of
        a result. The answers to queries then have `intervals`.
    weights : list of float or None
        Each member's share of the mixture, or None if the shares are equal. They sum to 1.
    target : label or None
        The variable that the ensemble was tuned to predict. In a query or prediction of it, each
        member counts by its weight alone, however probable it finds the evidence.

    Examples
    --------
    >>> import islands
    >>> asia = islands.load("asia")
    >>> ensemble = islands.Ensemble([asia.do({"smoke": "yes"}), asia.do({"smoke": "no"})])
    >>> round(ensemble.query("lung")["yes"], 3)  # the mean of 0.1 and 0.01
    0.055
    """

    def __init__(
        self,
        members: Sequence[Network],
        dendrogram: Dendrogram | None = None,
        rule: BayesRule | None = None,
        resampled: bool = False,
        weights: Sequence[float] | None = None,
        target: Label | None = None,
    ) -> None:
        """Combine networks into an ensemble.

        Parameters
        ----------
        members : list of Network
            One or more networks, all with the same variables and states in the same order.
        dendrogram : Dendrogram, optional
            The clustering from which the members were chosen.
        rule : BayesRule, optional
            A voting rule that was fitted to these members.
        resampled : bool, default False
            Whether each member was learned from its own resample.
        weights : list of float, optional
            A number above 0 for each member. They are scaled to sum to 1, and are equal unless set.
        target : label, optional
            A variable about which the members' answers are averaged by those weights alone.

        Raises
        ------
        InputError
            If there are no members, their variables or states differ, or a weight is unusable.
        """
        parts = [member.distribution for member in members]
        if len(shown := {tuple(v for v in part.variables if not v.latent) for part in parts}) != 1:
            raise InputError("An ensemble needs members, all with the same variables and states.")
        self.members, self.dendrogram, self.rule = list(members), dendrogram, rule
        self.resampled = resampled
        self.weights = None if weights is None else _shares(weights, len(members))
        blend = Blend(shown.pop(), parts, self.weights)
        index = None if target is None else blend.names.index(target, "target")
        self.target = None if index is None else blend.variables[index].name
        super().__init__(replace(blend, target=index))

    def to_dict(self) -> dict[str, Any]:
        """Describe the ensemble in plain values, as `save` writes them to a `.json` file.

        Returns
        -------
        dict
            "kind" is "ensemble", and "members", "dendrogram" and "rule" hold those attributes.
            "resampled" is there if it is true, and "weights", "target" and "origin" if set.
        """
        optional: dict[str, Any] = {"weights": self.weights, "target": self.target}
        optional["origin"] = self.blend.origin and self.blend.origin.stored()
        return {
            "kind": "ensemble",
            "members": [member.to_dict() for member in self.members],
            "dendrogram": self.dendrogram and self.dendrogram._asdict(),
            "rule": self.rule and self.rule._asdict(),
            **({"resampled": True} if self.resampled else {}),
        } | without_unset(optional)

    @takes_settings("ask")
    def with_rule(
        self,
        data: Data,
        target: Label,
        hidden: Iterable[Label] = (),
        **settings: Unpack[AskKeywords],
    ) -> Self:
        """Make a copy of the ensemble with a `BayesRule`, which predicts from the members' votes.

        Parameters
        ----------
        data : table
            The training rows, in any form that `learn` takes. Rows that lack the target are
            skipped.
        target : label
            The name of the variable to predict.
        hidden : list, optional
            The variables that will be unknown when you predict. Any variable that has no value in
            `data` is hidden too.
        **settings
            The keywords of `predict_proba`, except `rule`. A value of None means unset.

        Returns
        -------
        Ensemble
            The copy. Give `rule="bayes"` to its `predict`, `predict_proba` or `evaluate`.

        Raises
        ------
        InputError
            If a variable or label is unknown, or no row has a value of the target.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> rows = asia.sample(1000)
        >>> members = [islands.fit(rows, asia.arcs), islands.fit(rows, [("lung", "xray")])]
        >>> voting = islands.Ensemble(members).with_rule(rows, "lung", hidden=["either"])
        >>> voting.evaluate(rows, "lung", rule="bayes")["accuracy"] > 0.9
        True
        """
        voting, table = copy.copy(self), self.blend.read(data, AskSettings.check(settings))
        voting.rule = fit_rule(self.blend, table, target, hidden)
        return voting

    if not TYPE_CHECKING:  # or a checker would take any name for an attribute

        def __getattr__(self, name: str) -> Never:
            own = not name.startswith("_") and hasattr(Network, name)
            hint = " Ask one of its `members`, or load the result's network.json." * own
            raise AttributeError(f"An ensemble has no {name!r}.{hint}")

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.members)} networks on {len(self._variables):,} variables>"

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        if asked.rule == "bayes" and self.rule and self.rule.target == self._variables[target].name:
            return vote(self.rule, self.blend, codes, target, asked.seed)
        return super()._predict(codes, target, asked)

    def _intervened(self, forced: dict[int, float]) -> Self:
        members = [Network(member.intervened(forced)) for member in self.blend.members]
        return type(self)(members, None, None, self.resampled, self.weights, self.target)

    def _content(self) -> object:
        return self.members, self.dendrogram, self.rule, self.resampled, self.weights, self.target

    def _posterior(
        self, variable: Variable, answers: Sequence[Inferred], level: float
    ) -> Posterior:
        posterior = super()._posterior(variable, answers, level)
        if self.resampled:
            possible = (answer for answer in answers if np.isfinite(answer.logs).any())
            figures = np.hstack([figures_of(variable, answer) for answer in possible])
            ends = map(interval, figures, figures, posterior.values(), repeat(level))
            posterior.intervals = dict(zip(posterior, ends, strict=True))
        return posterior

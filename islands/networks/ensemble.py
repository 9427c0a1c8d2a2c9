"""Several networks that answer as one, by averaging their probabilities or by voting."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Never, Self, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.cautions import CausalGraph
from islands.networks.inference import likeliest_row
from islands.networks.inference.inferred import Inferred
from islands.networks.intervals import figures_of, interval
from islands.networks.model import Model
from islands.networks.network import Network
from islands.networks.posteriors import Posterior, posterior_of
from islands.networks.queries import Ask
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import AskKeywords
from islands.settings.questions import AskSettings, PredictSettings
from islands.tables.arrays import Codes
from islands.tables.columns import Label
from islands.tables.read.sources import Data
from islands.tables.table import Table
from islands.tables.variable import Variable, gap_for, gaps_in, unobserved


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


class BayesRule(NamedTuple):
    """A way to predict one variable from the votes of an ensemble's members.

    Each member votes for the state that it finds most probable. The rule then weighs each possible
    state by how common it was in the training rows, and by how often each member cast that vote
    when the state was true. It stores only these counts, and no rows. Its probabilities tend to be
    overconfident.

    The rule is from section 3.5 of Kim, Yoo and Cho, "Robust Inference of Bayesian Networks Using
    Speciated Evolution and Ensemble", in the form of Xu, Krzyzak and Suen that they cite.

    Attributes
    ----------
    target : label
        The variable that the rule predicts.
    hidden : list
        The other variables whose values the members are not shown when they vote.
    votes : nested list of int
        `votes[m][t][v]` counts the training rows in which the target had state number `t`, and
        member `m` voted for state number `v`.
    """

    target: Label
    hidden: list[Label]
    votes: list[list[list[int]]]


def check_rule_target(variable: Variable) -> None:
    if variable.continuous:
        raise InputError(
            f"The Bayesian rule counts votes for states, and {variable.name!r} is continuous. "
            "An ensemble predicts it without a rule."
        )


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
        shown = {tuple(v for v in member._variables if not v.latent) for member in members}
        if len(shown) != 1:
            raise InputError("An ensemble needs members, all with the same variables and states.")
        super().__init__(shown.pop())
        self.members, self.dendrogram, self.rule = list(members), dendrogram, rule
        self.resampled = resampled
        self.weights = None if weights is None else _shares(weights, len(members))
        self.target = (
            None if target is None else self.variables[self._names.index(target, "target")]
        )

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Rebuild an ensemble from plain values. This is for the library's own use; see `load`.

        Parameters
        ----------
        fields : dict
            The content of an ensemble's `.json` file, as `to_dict` returns it.

        Returns
        -------
        Ensemble
            The ensemble that the values describe.
        """
        return cls(
            [Network.from_dict(member) for member in fields["members"]],
            fields["dendrogram"] and Dendrogram(**fields["dendrogram"]),
            fields["rule"] and BayesRule(**fields["rule"]),
            fields.get("resampled", False),
            fields.get("weights"),
            fields.get("target"),
        )

    def to_dict(self) -> dict[str, Any]:
        """Describe the ensemble in plain values, as `save` writes them to a `.json` file.

        Returns
        -------
        dict
            "kind" is "ensemble", and "members", "dendrogram" and "rule" hold those attributes.
            "resampled" is there if it is true, and "weights" and "target" if they are set.
        """
        optional = {
            "resampled": self.resampled or None,
            "weights": self.weights,
            "target": self.target,
        }
        return {
            "kind": "ensemble",
            "members": [member.to_dict() for member in self.members],
            "dendrogram": self.dendrogram and self.dendrogram._asdict(),
            "rule": self.rule and self.rule._asdict(),
        } | {key: value for key, value in optional.items() if value is not None}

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
        return self._with_rule(self._read(data, AskSettings.check(settings)), target, hidden)

    if not TYPE_CHECKING:  # or a checker would take any name for an attribute

        def __getattr__(self, name: str) -> Never:
            own = not name.startswith("_") and hasattr(Network, name)
            hint = " Ask one of its `members`, or load the result's network.json." * own
            raise AttributeError(f"An ensemble has no {name!r}.{hint}")

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.members)} networks on {len(self._variables):,} variables>"

    def _with_rule(self, table: Table, target: Label, hidden: Iterable[Label]) -> Self:
        index, names = self._names.index(target, "target"), self.variables
        check_rule_target(self._variables[index])
        unseen = {self._names.index(name, "hidden") for name in hidden}
        unseen |= set(np.flatnonzero(gaps_in(table.codes).all(axis=1)).tolist())
        table = table.recounted(table.counts * ~gaps_in(table.codes[index]))
        if not table.row_count:
            raise InputError(f"The data has no value of {target!r} to fit the rule on.")
        votes = np.zeros((len(self.members), *[table.arities[index]] * 2), np.int64)
        for counts, vote in zip(votes, self._votes(table.codes, index, unseen, 0)[0], strict=True):
            np.add.at(counts, (table.codes[index].astype(int), vote), table.counts)
        rule = BayesRule(names[index], [names[i] for i in sorted(unseen - {index})], votes.tolist())
        return type(self)(
            self.members, self.dendrogram, rule, self.resampled, self.weights, self.target
        )

    def _votes(self, codes: Codes, target: int, hidden: set[int], seed: int) -> tuple[Codes, bool]:
        codes = codes.copy()
        codes[[target, *hidden]] = gap_for(codes)
        answers = [m._infer(m._padded(codes), target, seed, True) for m in self.members]
        return np.array([a.logs.argmax(axis=0) for a in answers]), all(a.exact for a in answers)

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        rule = self.rule
        if asked.rule != "bayes" or not rule or rule.target != self._variables[target].name:
            return super()._predict(codes, target, asked)
        hidden = {self._names.index(name, "the rule") for name in rule.hidden}
        if unseen := set(np.flatnonzero(gaps_in(codes).all(axis=1)).tolist()) - hidden - {target}:
            index = min(unseen)
            raise InputError(
                f"The rule was fitted with {self._variables[index].name!r} observed, and the data "
                "has none of it. Fit the rule with that variable hidden, or use the mixture."
            )
        votes, exact = self._votes(codes, target, hidden, asked.seed)
        counts = np.array(rule.votes, float)
        likelihoods = np.log((counts + 1) / (counts + 1).sum(axis=2, keepdims=True))
        prior = np.log(counts[0].sum(axis=1, keepdims=True) + 1)
        voices = (each[:, vote] for each, vote in zip(likelihoods, votes, strict=True))
        return Inferred(sum(voices, prior), exact)

    def _infer(
        self, codes: Codes, target: int | None, seed: int, relative: bool = False
    ) -> Inferred:
        # `relative` lets a member drop the probability of the evidence, which is its weight here.
        variable = None if target is None else self._variables[target]
        relative = relative and self._is_target(variable)
        answers = [m._infer(m._padded(codes), target, seed, relative) for m in self.members]
        return self._averaged(answers, variable)

    def _arcs_of(self, member: Network) -> list[tuple[Label, Label]]:
        """Without those from its hidden cluster."""
        return [arc for arc in member.arcs if arc[0] in self._names]

    def _is_target(self, variable: Variable | None) -> bool:
        return variable is not None and variable.name == self.target

    def _averaged(self, answers: Sequence[Inferred], variable: Variable | None) -> Inferred:
        if self._is_target(variable):
            answers = [answer.given_evidence() for answer in answers]
        return Inferred.averaged(answers, self.weights)

    def _sample(self, rows: int, rng: np.random.Generator) -> Codes:
        codes = unobserved(self._variables, rows)
        source = rng.choice(len(self.members), rows, p=self.weights)
        for index, member in enumerate(self.members):
            drawn = member._sample(int((source == index).sum()), rng)
            codes[:, source == index] = drawn[: len(codes)]
        return codes

    def _intervened(self, forced: dict[int, float]) -> Self:
        return self._alike([member._intervened(forced) for member in self.members])

    def _causal_graphs(self) -> list[CausalGraph]:
        return [member._causal_graph for member in self.members]

    def _content(self) -> object:
        return self.members, self.dendrogram, self.rule, self.resampled, self.weights, self.target

    def _posteriors(
        self, variables: Sequence[Variable], row: Codes, ask: Ask, level: float
    ) -> list[Posterior]:
        answers = (ask(member, member._padded(row), False) for member in self.members)
        by_variable = zip(*answers, strict=True)
        return [self._posterior(*each, level) for each in zip(variables, by_variable, strict=True)]

    def _posterior(
        self, variable: Variable, answers: Sequence[Inferred], level: float
    ) -> Posterior:
        posterior = posterior_of(variable, self._averaged(answers, variable))
        if self.resampled:
            possible = (answer for answer in answers if np.isfinite(answer.logs).any())
            figures = np.hstack([figures_of(variable, answer) for answer in possible])
            posterior.intervals = {
                key: interval(row, row, estimate, level)
                for (key, estimate), row in zip(posterior.items(), figures, strict=True)
            }
        return posterior

    def _guesses(self, codes: Codes, targets: Sequence[int]) -> list[Codes]:
        """Each member's own likeliest states, in its likeliest cluster."""
        rows = (
            likeliest_row(m._distribution, m._padded(codes), [*targets, *m._latent])
            for m in self.members
        )
        pairs = zip(self.members, rows, strict=True)
        return [np.delete(row, member._latent, axis=0) for member, row in pairs if row is not None]

    def _with_sensors(self, sensors: Mapping[int, Any]) -> Self:
        return self._alike([member._with_sensors(sensors) for member in self.members])

    def _alike(self, members: list[Network]) -> Self:
        return type(self)(members, None, None, self.resampled, self.weights, self.target)

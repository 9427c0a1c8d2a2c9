"""Several networks that answer as one: as a mixture, or by the rule of Kim, Yoo and Cho."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.distribution import Codes, log_sum
from islands.networks.inference import Inferred
from islands.networks.model import Model
from islands.networks.network import Network
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import AskKeywords
from islands.settings.questions import AskSettings, PredictSettings
from islands.tables.columns import Label
from islands.tables.sources import Data
from islands.tables.table import Table
from islands.tables.variable import GAP


class Dendrogram(NamedTuple):
    """The single-linkage clustering that the members were chosen from."""

    merges: list[list[float]]  # as SciPy's linkage gives them: two clusters, distance in bits, size
    members: list[int]  # each member's leaf


class BayesRule(NamedTuple):
    """Section 3.5, read as the rule of Xu, Krzyzak and Suen. It holds counts, never rows."""

    target: Label
    hidden: list[Label]  # the other variables that the members do not see
    votes: list[list[list[int]]]  # [member][true state][the member's likeliest state]


class Ensemble(Model):
    """A mixture of networks, best first. All weigh the same, or the best would take all."""

    def __init__(
        self,
        members: Sequence[Network],
        dendrogram: Dendrogram | None = None,
        rule: BayesRule | None = None,
    ) -> None:
        if not members or any(member._variables != members[0]._variables for member in members):
            raise InputError("An ensemble needs members, all with the same variables and states.")
        super().__init__(members[0]._variables)
        self.members, self.dendrogram, self.rule = list(members), dendrogram, rule

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return cls(
            [Network.from_dict(member) for member in fields["members"]],
            fields["dendrogram"] and Dendrogram(**fields["dendrogram"]),
            fields["rule"] and BayesRule(**fields["rule"]),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": "ensemble",
            "members": [member.to_dict() for member in self.members],
            "dendrogram": self.dendrogram and self.dendrogram._asdict(),
            "rule": self.rule and self.rule._asdict(),
        }

    @takes_settings("ask")
    def with_rule(
        self,
        data: Data,
        target: Label,
        hidden: Iterable[Label] = (),
        **settings: Unpack[AskKeywords],
    ) -> Self:
        """A copy that can predict `target` with `rule="bayes"`, from all but `hidden`."""
        return self._with_rule(self._read(data, AskSettings.check(settings)), target, hidden)

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self.members)} networks on {len(self._variables):,} variables>"

    def _with_rule(self, table: Table, target: Label, hidden: Iterable[Label]) -> Self:
        index, names = self._names.index(target, "target"), self.variables
        unseen = {self._names.index(name, "hidden") for name in hidden}
        unseen |= set(np.flatnonzero((table.codes == GAP).all(axis=1)).tolist())
        table = table.recounted(table.counts * (table.codes[index] != GAP))
        if not table.row_count:
            raise InputError(f"The data has no value of {target!r} to fit the rule on.")
        votes = np.zeros((len(self.members), *[table.arities[index]] * 2), np.int64)
        for counts, vote in zip(votes, self._votes(table.codes, index, unseen, 0)[0], strict=True):
            np.add.at(counts, (table.codes[index], vote), table.counts)
        rule = BayesRule(names[index], [names[i] for i in sorted(unseen - {index})], votes.tolist())
        return type(self)(self.members, self.dendrogram, rule)

    def _votes(self, codes: Codes, target: int, hidden: set[int], seed: int) -> tuple[Codes, bool]:
        codes = codes.copy()
        codes[[target, *hidden]] = GAP
        answers = [member._infer(codes, target, seed, True) for member in self.members]
        return np.array([a.logs.argmax(axis=0) for a in answers]), all(a.exact for a in answers)

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        rule = self.rule
        if asked.rule != "bayes" or not rule or rule.target != self._variables[target].name:
            return super()._predict(codes, target, asked)
        hidden = {self._names.index(name, "the rule") for name in rule.hidden}
        for index in set(np.flatnonzero((codes == GAP).all(axis=1)).tolist()) - hidden - {target}:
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
        # Never relative: a member counts for more where it finds the evidence likelier.
        answers = [member._infer(codes, target, seed) for member in self.members]
        logs = log_sum(np.array([answer.logs for answer in answers])) - np.log(len(answers))
        return Inferred(logs, all(answer.exact for answer in answers))

    def _sample(self, rows: int, rng: np.random.Generator) -> Codes:
        codes = np.empty((len(self._variables), rows), np.uint16)
        source = rng.integers(len(self.members), size=rows)
        for index, member in enumerate(self.members):
            codes[:, source == index] = member._sample(int((source == index).sum()), rng)
        return codes

    def _intervened(self, states: dict[int, int]) -> Self:
        return type(self)([member._intervened(states) for member in self.members])

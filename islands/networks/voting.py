"""The Bayesian rule, by which an ensemble's members vote on one variable."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from islands.errors import InputError
from islands.networks import inference
from islands.networks.blend import Blend
from islands.networks.inference.inferred import Inferred
from islands.tables import Codes, Label, Table, Variable, gaps_in, with_gaps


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


def fit_rule(blend: Blend, table: Table, target: Label, hidden: Iterable[Label]) -> BayesRule:
    index, variables = blend.names.index(target, "target"), blend.variables
    check_rule_target(variables[index])
    unseen = {blend.names.index(name, "hidden") for name in hidden} | _never_seen(table.codes)
    if not (table := table.having(index)).row_count:
        raise InputError(f"The data has no value of {target!r} to fit the rule on.")
    votes = np.zeros((len(blend.members), *[table.arities[index]] * 2), np.int64)
    for counts, vote in zip(votes, _votes(blend, table.codes, index, unseen, 0)[0], strict=True):
        np.add.at(counts, (table.codes[index].astype(int), vote), table.counts)
    names = [variables[each].name for each in sorted(unseen - {index})]
    return BayesRule(variables[index].name, names, votes.tolist())


def vote(rule: BayesRule, blend: Blend, codes: Codes, target: int, seed: int) -> Inferred:
    hidden = {blend.names.index(name, "the rule") for name in rule.hidden}
    if unseen := _never_seen(codes) - hidden - {target}:
        raise InputError(
            f"The rule was fitted with {blend.variables[min(unseen)].name!r} observed, and the "
            "data has none of it. Fit the rule with that variable hidden, or use the mixture."
        )
    (votes, exact), counts = _votes(blend, codes, target, hidden, seed), np.array(rule.votes, float)
    likelihoods = np.log((counts + 1) / (counts + 1).sum(axis=2, keepdims=True))
    prior = np.log(counts[0].sum(axis=1, keepdims=True) + 1)
    voices = (each[:, own] for each, own in zip(likelihoods, votes, strict=True))
    return Inferred(sum(voices, prior), exact)


def _never_seen(codes: Codes) -> set[int]:
    return set(np.flatnonzero(gaps_in(codes).all(axis=1)).tolist())


def _votes(
    blend: Blend, codes: Codes, target: int, hidden: set[int], seed: int
) -> tuple[Codes, bool]:
    asked = blend.each(with_gaps(codes, [target, *hidden]))
    answers = [inference.infer(*each, target, seed, True) for each in asked]
    return np.array([a.logs.argmax(axis=0) for a in answers]), all(a.exact for a in answers)

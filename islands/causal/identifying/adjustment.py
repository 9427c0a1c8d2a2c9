"""What may be adjusted for: by the user's word, their own graph, a PAG, or the learned graphs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from typing import Any, NamedTuple

from islands.causal.estimand import Adjustment, AdjustmentSet, NoEstimand
from islands.causal.identifying.knowledge import Knowledge
from islands.causal.question import Question
from islands.graphs.confounding import Confounding
from islands.graphs.paths import children_of, parents_in, reach
from islands.networks.blend import Blend
from islands.networks.cautions import CausalGraph
from islands.networks.distribution import Distribution, Parents
from islands.networks.evidence import spelled_out

_MOST_SETS = 24  # that other graphs propose, of which the commonest count
_OFTEN = 0.25  # of the rival PAGs. If more lack a set to adjust for, the effect is not identified
_MOSTLY = 0.5  # and if more than these do, no figure is given
_RIVALS = (
    "The interval allows for {} PAGs that the rows support about as well. "
    "A causal path counts in each that leaves room for one."
)
_RIVALS_LACK_A_SET = (
    "In {:.0%} of them, no set of measured variables adjusts for a hidden cause. If one of those "
    "is right, the rows cannot give the effect."
)


class Graphs(NamedTuple):
    """What was learned or given."""

    blend: Blend  # of the best network alone
    config: Mapping[str, Any]
    is_given: bool  # whether it is the user's own
    hidden: Confounding | None  # if it allows for hidden causes
    rival_pags: Sequence[Confounding]
    of_resamples: Callable[[], Sequence[CausalGraph]]

    @property
    def best(self) -> Distribution:
        return self.blend.members[0]

    def has_path(self, start: int, end: int) -> bool:
        return start in reach(self.best.causes, [end])

    def may_follow(self, question: Question, knowledge: Knowledge) -> set[int]:
        ends = [question.contrast.cause, *question.following]
        if self.hidden:
            return self.hidden.may_follow(ends) - (question.adjust or set())
        return reach(self.best.causal_graph.known.children, ends) - knowledge.earlier

    def ruling_out(self, knowledge: Knowledge, question: Question) -> NoEstimand | None:
        cause, target = question.contrast.cause, question.contrast.target
        has_no_path = self.is_given and not self.has_path(cause, target)
        if not (knowledge.rules_out or (has_no_path and not _is_settled_by(question))):
            return None
        variables = self.blend.variables
        rule = "Your graph rules" if self.is_given else "Your tiers or arcs rule"
        if variables[target].lag > variables[cause].lag:
            rule = "Time rules"
        if knowledge.is_root(target):
            rule = f"That nothing causes {variables[target].name!r} rules"
        return NoEstimand(True, [f"{rule} out any effect, so it is zero by assumption."])


def adjustment_for(
    question: Question, graphs: Graphs, knowledge: Knowledge
) -> Adjustment | NoEstimand:
    instruments = question.instruments
    if question.adjust is not None:
        return Adjustment([question.adjust], is_stated=True, instruments=instruments)
    if question.randomised and not question.through:  # chance does not assign a mediator
        known = knowledge.stated_earlier & knowledge.candidates & knowledge.earlier
        return Adjustment([known], instruments=instruments)
    if graphs.hidden and not _is_settled_by(question):
        return _beside_hidden_causes(question, graphs, knowledge)
    best = graphs.best.causal_graph
    if graphs.is_given and not instruments:
        cause, target = question.contrast.cause, question.contrast.target
        return Adjustment([best_for_given(graphs.best.causes, cause, target)])
    return Adjustment(
        knowledge.adjustment_sets(best),
        unplaced=frozenset() if graphs.is_given else knowledge.unplaced,
        open_ends=[each for each in knowledge.open_ends(best) if each not in question.following],
        instruments=instruments,
    )


def _is_settled_by(question: Question) -> bool:
    """Whether the user has said how the cause is free of confounding, whatever a graph says."""
    return question.randomised or question.adjust is not None or bool(question.instruments)


def with_resamples(adjustment: Adjustment, graphs: Graphs, knowledge: Knowledge) -> Adjustment:
    """One wrong direction can drop a confounder, so a single learned graph is never trusted."""
    return adjustment._replace(
        rivals=_commonest([knowledge.adjustment_sets(graph) for graph in graphs.of_resamples()])
    )


def _commonest(each: Sequence[Sequence[AdjustmentSet]]) -> list[tuple[AdjustmentSet, ...]]:
    return list(Counter(dict(Counter(map(tuple, each)).most_common(_MOST_SETS))).elements())


def best_for_given(parents: Parents, cause: int, target: int) -> AdjustmentSet:
    """In a graph that is taken to be true: the most precise set (Henckel and others 2022)."""
    after = reach(children_of(parents), [cause])
    on_paths = (after & reach(parents, [target])) - {cause}
    return frozenset(parent for each in on_paths or [cause] for parent in parents[each]) - after


def _beside_hidden_causes(
    question: Question, graphs: Graphs, knowledge: Knowledge
) -> Adjustment | NoEstimand:
    hidden, blend = graphs.hidden, graphs.blend
    assert hidden
    named = spelled_out(blend.variables, question.among)
    group = {blend.names.index(name, "among") for name in named if name in blend.names}
    set_in = partial(_set_in, question=question, group=group, earlier=knowledge.earlier)
    own = set_in(hidden)
    if own is None:
        by_instrument = instrument_in(hidden, question) if graphs.is_given else None
        return by_instrument or unidentified(
            question, graphs, _set_in(hidden, question) is not None
        )
    rivals = graphs.rival_pags or [hidden]
    of_rivals = [[each] for each in map(set_in, rivals) if each is not None]
    notes = [_RIVALS.format(len(rivals))] if len(rivals) > 1 else []
    lacking = 1 - len(of_rivals) / len(rivals)
    if lacking:
        notes.append(_RIVALS_LACK_A_SET.format(lacking))
    if lacking > _MOSTLY:
        return NoEstimand(False, notes)
    return Adjustment([own], _commonest(of_rivals), notes=notes, is_doubtful=lacking > _OFTEN)


def _set_in(
    graph: Confounding,
    question: Question,
    group: Set[int] = frozenset(),
    earlier: Set[int] = frozenset(),
) -> AdjustmentSet | None:
    """The widest set that adjusts, within a subgroup of those variables. None if no set does.

    It takes each that the user put `earlier`, unless that would tie the two through hidden causes.
    """
    cause, target = question.contrast.cause, question.contrast.target
    adjusts = partial(graph.is_adjustment_set, cause, target)
    widest = graph.widest_adjustment(cause, target)
    if widest is None or not adjusts(widest | group):
        return None
    for each in sorted(earlier - widest - {target}):
        if adjusts(widest | group | {each}):
            widest |= {each}
    return widest - question.following


def instrument_in(graph: Confounding, question: Question) -> Adjustment | None:
    """A variable that is tied to the target only through the cause, given some that come before
    (Brito and Pearl 2002). The cause's own parents are tried first.
    """
    cause, target = question.contrast.cause, question.contrast.target
    if question.through:
        return None
    parents, after = parents_in(graph.arcs, graph.variables), graph.may_follow([cause])
    onward = (arc for arc in graph.arcs if arc[0] != cause)
    without_effect = Confounding(graph.variables, onward, graph.confounded)
    for each in sorted({*range(graph.variables)} - after, key=lambda z: z not in parents[cause]):
        before = reach(parents, [each, target]) - after - {each}
        for given in before, before & reach(parents, [each]), set():
            is_excluded = without_effect.separated({each}, {target}, given)
            if is_excluded and not graph.separated({each}, {cause}, given):
                return Adjustment([frozenset(given)], is_stated=True, instruments=(each,))
    return None


def unidentified(question: Question, graphs: Graphs, for_subgroup: bool = False) -> NoEstimand:
    assert graphs.hidden
    ends = question.contrast.cause, question.contrast.target
    cause, target = (graphs.blend.variables[end].name for end in ends)
    why = f"In the graph, {cause!r} is no cause of {target!r}, but something else ties the two"
    if ends[1] in graphs.hidden.may_follow(ends[:1]):
        why = f"A hidden cause may tie {cause!r} to {target!r}"
    if for_subgroup:
        why += " within that subgroup"
    note = (
        f"{why}, and no set of measured variables adjusts for that. So the rows cannot give the "
        "size of an effect. If you know better, give `randomised=True`, `adjust=` or `instrument=`."
    )
    return NoEstimand(False, [note])

"""The two ways to tell an effect: from a table's rows, or from a network's probabilities."""

import math
from collections import Counter
from collections.abc import Set
from functools import partial
from itertools import product

import numpy as np
import scipy

from islands.causal.adjusting import AdjustmentSet, Knowledge, best_for_given
from islands.causal.answer import Effect
from islands.causal.estimating import Contrast
from islands.causal.estimator import Estimator
from islands.causal.overlap import Overlap
from islands.cores import one_blas_thread
from islands.errors import InputError, listed
from islands.graphs.confounding import Confounding
from islands.graphs.paths import reach
from islands.networks.cautions import cautions
from islands.networks.effects import Question, contrast
from islands.networks.evidence import Evidence, Range, is_vague, sensor_for, spelled_out
from islands.networks.posteriors import doubts_about_count, interval
from islands.runs.subject import Subject
from islands.settings.questions import IntervalSettings
from islands.tables import Table, gaps_in

_MOST_SETS = 24  # that resamples propose, of which the commonest count
_FEW_ROWS = 50  # below which the interval, which rests on large samples, gets a warning
_LITTLE_UNEXPLAINED = 0.1  # of a cause's variance, which is a variance inflation factor of 10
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
_NO_ROWS = (
    "A network has no rows, so this is read off its probabilities, where an arc that it lacks "
    "counts as 0. To measure it on the rows, give the result's folder, or the table as `data=`."
)
_SAMPLED = "The figures are approximate: exact inference is out of reach, so they were sampled."
_CLUSTERED = (
    "These networks were tuned to predict, and their hidden clusters take the place of some arcs. "
    'For effects, learn with `aim="structure"`.'
)


@one_blas_thread
def from_rows(
    subject: Subject, table: Table, question: Contrast, among: Evidence, asked: IntervalSettings
) -> Effect:
    cause, target, names = question.cause, question.target, table.names
    best, knowledge = (
        subject.best.distribution,
        Knowledge(table.variables, subject.config, cause, target),
    )
    graphs = [
        each.causal_graph for each in (subject.model.blend.members if subject.resampled else [best])
    ]
    paths = float(np.mean([graph.drawn.leads_to(cause, target) for graph in graphs]))
    found = Effect(0.0, 0.0, 0.0, asked.level, len(graphs), paths, None, [], True, [])
    given = subject.is_given
    sets = (
        [best_for_given(best.causes, cause, target)]
        if given
        else knowledge.adjustment_sets(best.causal_graph)
    )
    hidden = subject.confounding
    if knowledge.rules_out or sets == [None]:
        rule = "Your graph rules" if given else "Your tiers or arcs rule"
        rule = "Time rules" if table.variables[target].lag > table.variables[cause].lag else rule
        rule = f"That nothing causes {names[target]!r} rules" if knowledge.is_root(target) else rule
        return found._replace(notes=[f"{rule} out any effect, so it is zero by assumption."])
    after = reach(best.causal_graph.known.children, [cause, target]) - knowledge.earlier
    notes, others, lacking = list[str](), Counter[tuple[AdjustmentSet, ...]](), 0.0
    if hidden:
        group = {table.index(name, "among") for name in spelled_out(table.variables, among)}
        set_in = partial(_set_in, question=question, group=group, earlier=knowledge.earlier)
        after, sets = hidden.may_follow([cause, target]), [set_in(hidden)]
        if sets[0] is None:
            return _unidentified(subject, question, asked, _set_in(hidden, question) is not None)
        rivals = subject.rivals or [hidden]
        of_rivals = [each for each in map(set_in, rivals) if each is not None]
        paths = float(np.mean([target in rival.may_follow([cause]) for rival in rivals]))
        found = found._replace(networks=len(rivals), path_share=paths)
        if len(rivals) > 1:
            notes.append(_RIVALS.format(len(rivals)))
        lacking = 1 - len(of_rivals) / len(rivals)
        if lacking:
            notes.append(_RIVALS_LACK_A_SET.format(lacking))
        if lacking > _MOSTLY:
            unknown = found._replace(effect=None, low=None, high=None, adjustment_set=None)
            return unknown._replace(notes=notes, identified=False)
        others = Counter((each,) for each in of_rivals)
    inside = _subgroup(subject, table, among, after | knowledge.later)
    estimator = Estimator(inside, question, best.causes, asked.seed)
    if not (given or hidden or knowledge.is_complete):
        others = _sets_in_resamples(subject, table, knowledge, asked.seed)
    if table.structure.subjects is not None:
        whole = "subjects" if table.structure.subjects[-1] else "blocks of steps"
        notes.append(f"The rows depend on each other, so the interval counts whole {whole}.")
    left_out = inside.row_count - estimator.rows.row_count
    if left_out:
        why = "they lack the cause or the target"
        if table.forced is not None:
            why += ", or it was set"
        notes.append(f"{left_out:,} rows are left out, since {why}.")
    own = estimator.under(next(each for each in sets if each is not None))
    effects = [0.0 if each is None else estimator.under(each).effect for each in sets]
    low, high = estimator.interval([sets], asked.level)
    if others:
        commonest = Counter(dict(others.most_common(_MOST_SETS)))
        wider = estimator.interval(list(commonest.elements()), asked.level)
        low, high = min(low, wider[0]), max(high, wider[1])
    if len(sets) > 1:
        ends = listed([names[end] for end in knowledge.open_edges(best.causal_graph)], 4)
        notes.append(
            f"The answer hangs on a direction that neither the data nor your knowledge fixes: "
            f"between {names[cause]!r} and {ends}. The interval covers each. If you know which "
            "comes first, learn again with `tiers=` or `require=`."
        )
    guessed = sorted(after - knowledge.later - {cause, target})
    if guessed and not (given or hidden):
        notes.append(
            f"The learned arcs alone put {listed([names[each] for each in guessed], 4)} after the "
            "cause or the target. What comes after is not adjusted for. The interval allows for "
            "the arcs that resamples give instead, and `tiers=` with the true order narrows it."
        )
    if own.unexplained is not None and own.unexplained < _LITTLE_UNEXPLAINED:
        notes.append(
            f"The overlap is poor: what is adjusted for explains {1 - own.unexplained:.0%} of "
            f"{names[cause]!r}, so like cases hardly differ in it, and the answer is a guess."
        )
    if estimator.rows.effective_rows < _FEW_ROWS:
        rows = estimator.rows.effective_rows
        notes.append(f"{rows} rows are too few to adjust well, or to trust an interval.")
    if own.unexplained is None:
        margin = scipy.special.ndtri((1 + asked.level) / 2).item() * own.error
        found = found._replace(
            overlap=Overlap(own.share, own.effect - margin, own.effect + margin, own.left_out)
        )
    if own.left_out:
        notes.append(
            f"The overlap is poor: {1 - own.share:.0%} of the cases, {own.left_out}, nearly always "
            f"have the same {names[cause]!r}. The effect is that among the others. The interval is "
            "for all cases, and so is wide."
        )
    most = np.inf if question.state_values is None else np.ptp(question.state_values)
    effect, low, high = (np.clip([own.effect, low, high], -most, most) + 0.0).tolist()
    return found._replace(
        effect=effect,
        low=low,
        high=high,
        direction_range=(min(effects), max(effects)) if len(sets) > 1 else None,
        adjustment_set=[names[index] for index in own.adjusted],
        notes=notes,
        identified=len(sets) == 1 and not own.left_out and lacking <= _OFTEN,
        robustness=own.robustness,
    )


def _sets_in_resamples(
    subject: Subject, table: Table, knowledge: Knowledge, seed: int
) -> Counter[tuple[AdjustmentSet, ...]]:
    """One wrong direction can drop a confounder, so a single learned graph is never trusted."""
    graphs = subject.resampled_graphs(table, seed)
    return Counter(tuple(knowledge.adjustment_sets(graph)) for graph in graphs)


def _set_in(
    graph: Confounding,
    question: Contrast,
    group: Set[int] = frozenset(),
    earlier: Set[int] = frozenset(),
) -> AdjustmentSet:
    """The widest set that adjusts, within a subgroup of those variables. None if no set does.

    It takes each that the user put `earlier`, unless that would tie the two through hidden causes.
    """
    adjusts = partial(graph.is_adjustment_set, question.cause, question.target)
    widest = graph.widest_adjustment(question.cause, question.target)
    if widest is None or not adjusts(widest | group):
        return None
    for each in sorted(earlier - widest - {question.target}):
        if adjusts(widest | group | {each}):
            widest |= {each}
    return widest


def without_rows(subject: Subject, question: Contrast, asked: IntervalSettings) -> Effect:
    """Of a cause that shares a hidden one with another variable."""
    assert subject.confounding
    if subject.confounding.widest_adjustment(question.cause, question.target) is None:
        return _unidentified(subject, question, asked)
    raise InputError("With a hidden cause, an effect needs the rows. Give the table as `data=`.")


def _unidentified(
    subject: Subject, question: Contrast, asked: IntervalSettings, for_subgroup: bool = False
) -> Effect:
    hidden = subject.confounding
    assert hidden
    cause, target = (subject.best.variables[end] for end in (question.cause, question.target))
    possible = question.target in hidden.may_follow([question.cause])
    why = (
        f"A hidden cause may tie {cause!r} to {target!r}"
        if possible
        else f"In the graph, {cause!r} is no cause of {target!r}, but something else ties the two"
    )
    if for_subgroup:
        why += " within that subgroup"
    note = (
        f"{why}, and no set of measured variables adjusts "
        "for that. So the rows cannot give the size of an effect."
    )
    return Effect(None, None, None, asked.level, 1, 1.0 * possible, None, None, True, [note], False)


def from_probabilities(subject: Subject, question: Contrast, asked: IntervalSettings) -> Effect:
    blend, best, cause, target = subject.model.blend, subject.best, question.cause, question.target
    names, pairs = best.variables, list(product(*question.values))
    shares = [1.0]
    if len(pairs) > 1:  # several states count as often as they occur
        chances = list(best.query(names[cause]).values())
        shares = [math.prod(chances[int(state)] for state in pair) for pair in pairs]
    values = question.state_values
    if values is None:
        values = np.array([1.0, 0.0])  # of a mean and an sd
    questions = [Question(cause, (a, b), target, values, asked.seed) for a, b in pairs]
    contrasts = np.average(
        [[contrast(each, q) for each in blend.members] for q in questions], 0, shares
    )
    _, least, greatest, _, exact = contrasts.T
    mean, *ends, paths, _ = np.average(contrasts, 0, blend.weights).tolist()
    notes = [] if exact.all() else [_SAMPLED]
    notes += cautions([each.causal_graph for each in blend.members], names, [cause], {target})
    notes += [_CLUSTERED] if any(network.latent for network in blend.members) else []
    low = high = None
    if subject.resampled:
        low, high = interval(least, greatest, mean, asked.level)
        notes += doubts_about_count(len(blend.members), asked.level)
    sets, is_open = best.adjustment_sets(names[cause], names[target]), (least < greatest).any()
    return Effect(
        *(mean, low, high, asked.level, len(blend.members), paths),
        (ends[0], ends[1]) if is_open else None,
        next(filter(set(subject.model.variables).issuperset, sets), None),
        bool(exact.all()),
        [*notes, _NO_ROWS],
        not is_open,
    )


def _subgroup(subject: Subject, table: Table, among: Evidence, after: set[int]) -> Table:
    """The rows that are known to be in it."""
    inside = np.ones(len(table.counts), bool)
    for name, value in spelled_out(table.variables, among).items():
        index = table.index(name, "among")
        variable, cells = table.variables[index], table.codes[index]
        if index in after:
            raise InputError(
                f"A subgroup must be settled before the cause is, and {name!r} may not be."
            )
        if variable.continuous and not isinstance(value, Range):
            raise InputError(f"{name!r} is continuous, so a subgroup needs a range of it.")
        seen = ~gaps_in(cells)
        if is_vague(variable, value):
            given = [variable.to_normal(np.where(seen, cells, 0))]
            inside &= seen & (sensor_for(variable, value).log_density(given, np.ones(1)) == 0)
        else:
            inside &= cells == subject.best.blend.encode({name: value}, "among")[index, 0]
    if not inside.any():
        raise InputError("No row is in that subgroup.")
    return table.recounted(table.counts * inside)

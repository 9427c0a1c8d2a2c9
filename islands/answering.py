"""The two ways to tell an effect: from a table's rows, or from a network's probabilities."""

import math
from itertools import product

import numpy as np

from islands.causal.answer import Effect
from islands.causal.estimand import NoEstimand
from islands.causal.estimating import estimate
from islands.causal.identifying import identify
from islands.causal.identifying.adjustment import Graphs, instrument_in, unidentified
from islands.causal.question import Question
from islands.causal.reporting import report, without_a_figure
from islands.cores import one_blas_thread
from islands.errors import InputError
from islands.graphs.paths import reach
from islands.networks import effects
from islands.networks.cautions import HIDDEN_CAUSES, cautions
from islands.networks.posteriors import doubts_about_count, interval
from islands.runs.subject import Subject
from islands.tables import Table

_BY_PAG = (
    "This allows for hidden causes, but not for selection bias, nor for a PAG that is far off."
)
_AS_DRAWN = "The arcs are taken to point from cause to effect, as they were given."
_BY_CHANCE = "This assumes that the cause was assigned by chance, as you have said."
_AS_STATED = "This assumes that what you have named covers every common cause of the two."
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
def from_rows(subject: Subject, table: Table, question: Question) -> Effect:
    graphs, blank = _graphs(subject, table, question.seed), _blank(subject, question)
    estimand = identify(question, table, graphs)
    if isinstance(estimand, NoEstimand):
        return _with_assumptions(without_a_figure(estimand, blank), subject, question)
    found = report(estimand, estimate(estimand, graphs.best.causes), blank)
    if estimand.design in ("crossed", "instrument", "adoption", "step"):  # which state their own
        return found
    return _with_assumptions(found, subject, question)


def without_rows(subject: Subject, question: Question) -> Effect:
    cause, target, hidden = question.contrast.cause, question.contrast.target, subject.confounding
    if question.among or question.describes_the_study:
        what = "A subgroup" if question.among else "That question"
        raise InputError(f"{what} needs the rows. Give a result, or the table as `data=`.")
    if not (hidden and any(cause in pair for pair in hidden.confounded)):
        return _with_assumptions(_from_probabilities(subject, question), subject, question)
    if hidden.widest_adjustment(cause, target) is not None or instrument_in(hidden, question):
        raise InputError(
            "With a hidden cause, an effect needs the rows. Give the table as `data=`."
        )
    answer = unidentified(question, _graphs(subject, None, question.seed))
    return _with_assumptions(without_a_figure(answer, _blank(subject, question)), subject, question)


def _graphs(subject: Subject, table: Table | None, seed: int) -> Graphs:
    return Graphs(
        subject.best.blend,
        subject.config,
        subject.is_given,
        subject.confounding,
        subject.rivals,
        lambda: subject.resampled_graphs(table, seed) if table else [],
    )


def _blank(subject: Subject, question: Question) -> Effect:
    """An effect of 0, with the share of the networks that have a path for one."""
    cause, target = question.contrast.cause, question.contrast.target
    if subject.confounding:
        pags = subject.rivals or [subject.confounding]
        paths = [target in pag.may_follow([cause]) for pag in pags]
    else:
        networks = (subject.model if subject.resampled else subject.best).blend.members
        own = networks[0].variables[cause]  # if that is held, then so are its lags
        held = {i for i, v in enumerate(networks[0].variables) if v.series == own.series != ""}
        held = {cause} if own.lag else held | {cause}
        paths = [target in reach(each.causal_graph.drawn.children, held) for each in networks]
    return Effect(
        0.0, 0.0, 0.0, question.level, len(paths), float(np.mean(paths)), None, [], True, []
    )


def _with_assumptions(found: Effect, subject: Subject, question: Question) -> Effect:
    if question.randomised:
        notes = [_BY_CHANCE]
    elif question.adjust is not None:
        notes = [_AS_STATED]
    elif subject.is_given:
        notes = [_AS_DRAWN, HIDDEN_CAUSES]
    else:
        notes = [_BY_PAG if subject.confounding else HIDDEN_CAUSES]
    return found._replace(notes=[*found.notes, *notes])


def _from_probabilities(subject: Subject, question: Question) -> Effect:
    blend, best, level = subject.model.blend, subject.best, question.level
    cause, sides, target, values = question.contrast
    scale, notes = blend.variables[cause], list[str]()
    if scale.ordered:
        points = scale.nearest(np.array(sides).ravel())
        if scale.positions[points].tolist() != [*question.contrast.doses]:
            nearest = " and ".join(map(str, scale.decode(points)))
            notes.append(f"A network knows only the points of a scale, so this compares {nearest}.")
        sides = [points[0]], [points[1]]
    names, pairs = best.variables, list(product(*sides))
    shares = [1.0]
    if len(pairs) > 1:  # several states count as often as they occur
        chances = list(best.query(names[cause]).values())
        shares = [math.prod(chances[int(state)] for state in pair) for pair in pairs]
    if values is None:
        values = np.array([1.0, 0.0])  # of a mean and an sd
    questions = [effects.Question(cause, (a, b), target, values, question.seed) for a, b in pairs]
    contrasts = np.average(
        [[effects.contrast(each, q) for each in blend.members] for q in questions], 0, shares
    )
    _, least, greatest, _, exact = contrasts.T
    mean, *ends, paths, _ = np.average(contrasts, 0, blend.weights).tolist()
    notes += [] if exact.all() else [_SAMPLED]
    notes += cautions([each.causal_graph for each in blend.members], names, [cause], {target})
    notes += [_CLUSTERED] if any(network.latent for network in blend.members) else []
    low = high = None
    if subject.resampled:
        low, high = interval(least, greatest, mean, level)
        notes += doubts_about_count(len(blend.members), level)
    sets, is_open = best.adjustment_sets(names[cause], names[target]), (least < greatest).any()
    return Effect(
        *(mean, low, high, level, len(blend.members), paths),
        (ends[0], ends[1]) if is_open else None,
        next(filter(set(subject.model.variables).issuperset, sets), None),
        bool(exact.all()),
        [*notes, _NO_ROWS],
        not is_open,
    )

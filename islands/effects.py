"""`effect` and `check`: what the rows say about forcing a variable, and about the graph itself."""

import logging
import os
from typing import Any

import numpy as np

from islands.answering import from_probabilities, from_rows, without_rows
from islands.causal.answer import Effect
from islands.causal.estimating import Contrast
from islands.causal.independences import Check, check_graph
from islands.errors import InputError, listed, logger
from islands.graphs.paths import parents_in
from islands.networks.background import unrolled
from islands.networks.blend import Blend
from islands.networks.cautions import HIDDEN_CAUSES
from islands.networks.distribution import Parents
from islands.networks.ensemble import Ensemble
from islands.networks.evidence import Evidence, spelled_out
from islands.networks.given_graphs import graph_in, read_for_graph
from islands.networks.loading import Source, may_be_folder
from islands.networks.network import Network
from islands.result import Result
from islands.runs.subject import Subject
from islands.search.status_line import StatusLine
from islands.settings.questions import IntervalSettings
from islands.tables import Label, Table
from islands.tables.read.sources import Data

_BY_PAG = (
    "This allows for hidden causes, but not for selection bias, nor for a PAG that is far off."
)
_AS_DRAWN = "The arcs are taken to point from cause to effect, as they were given."


def effect(
    source: Result | Network | Ensemble | Source,
    cause: Label,
    before: Any,
    after: Any,
    target: Label,
    state: Any = None,
    *,
    among: Evidence | None = None,
    data: "Data | None" = None,
    level: float = 0.9,
    seed: int = 0,
) -> Effect:
    """Estimate how one variable would change if another were forced from one value to another.

    The graph and your tiers choose what to adjust for, and the rows give the size and its interval.
    A bare network has no rows, so it answers from its probabilities. The answer is causal only if
    no common cause of two variables is missing from the table. Its `notes` say so, and are logged.

    Parameters
    ----------
    source : Result, Network, Ensemble or path
        A result or its folder, what `fit` returns with `bootstrap`, or anything that `load` takes.
    cause : label
        The name of the variable to force.
    before : label or number
        The state or number that it is forced to for comparison.
    after : label or number
        The state or number whose effect is wanted.
    target : label
        The name of the variable that may change.
    state : label, optional
        The state of the target whose probability is compared. A continuous target takes none, and
        its mean is compared. So is that of a target whose states are all numbers, unless one is
        given.
    among : dict, optional
        A subgroup, given as evidence is for `query`. Its variables must not follow from the cause.
    data : table, optional
        The rows. A stored result needs them if its own file has moved, or it had none.
    level : float, default 0.9
        The share of samples in which the interval is meant to hold the true effect.
    seed : int, default 0
        The seed of the random numbers, which matters only if gaps or answers have to be drawn.

    Returns
    -------
    Effect
        The target's figure with the cause forced to `after`, less that with it forced to `before`.

    Raises
    ------
    InputError
        If a variable or state is unknown, the cause is the target, or the rows are missing or
        cannot tell the effect.

    Examples
    --------
    >>> import islands
    >>> round(islands.effect("asia", "smoke", "no", "yes", "lung", "yes").effect, 2)
    0.09
    >>> rows = islands.load("asia").sample(2000)
    >>> result = islands.learn(rows, address="none", tiers=[["smoke"], ["lung"]])
    >>> found = islands.effect(result, "smoke", "no", "yes", "lung", "yes")
    >>> found.low < found.effect < found.high
    True
    """
    asked, subject = IntervalSettings.check({"level": level, "seed": seed}), Subject(source)
    question = _contrast(subject.best.blend, cause, (before, after), target, state)
    if table := subject.rows(data):
        found = from_rows(subject, table, question, among or {}, asked)
    elif subject.confounding and any(question.cause in p for p in subject.confounding.confounded):
        found = without_rows(subject, question, asked)
    elif among:
        raise InputError("A subgroup needs the rows. Give a result, or the table as `data=`.")
    else:
        found = from_probabilities(subject, question, asked)
    what = (
        f"the mean of {target!r}" if state is None else f"the chance that {target!r} is {state!r}"
    )
    group = " and ".join(f"{name!r} is {value}" for name, value in (among or {}).items())
    words = f"The effect on {what} of forcing {cause!r} from {before} to {after}"
    notes = found.notes + [_AS_DRAWN] * subject.is_given
    notes += [HIDDEN_CAUSES] if subject.is_given or not subject.confounding else [_BY_PAG]
    for note in notes:
        logger.warning("%s", note)
    return found._replace(notes=notes, question=words + f", where {group}" * bool(group) + ".")


def check(source: Result | Network | Ensemble | Source, *, data: "Data | None" = None) -> Check:
    """Test a graph against the rows, and list the independences that it implies and they reject.

    Each pair of variables that no arc joins is tested, given the parents of the later one. The
    p-values are corrected for their number, so a right graph should fail in 2% of tables.

    Parameters
    ----------
    source : Result, Network, Ensemble or path
        A result or its folder. With `data`, it may be any network, or any graph that `compare`
        takes.
    data : table, optional
        The rows. A stored result needs them if its own file has moved, or it had none.

    Returns
    -------
    Check
        The number of tests, and the rejections.

    Raises
    ------
    InputError
        If there are no rows, or they are not those of the result.

    Examples
    --------
    >>> import islands
    >>> asia = islands.load("asia")
    >>> arcs = [arc for arc in asia.arcs if arc != ("bronc", "dysp")]
    >>> worst = islands.check(arcs, data=asia.sample(2000)).rejected[0]
    >>> sorted(worst[:2])
    ['bronc', 'dysp']
    """
    # Where notices are shown, as on the command line, a log gets lines of progress too.
    with StatusLine(plain=logger.isEnabledFor(logging.INFO)) as line:

        def show(done: int, count: int) -> None:
            line.show(f"{done:,} of {count:,} variables are checked")

        line.show("reading the table")
        return check_graph(*_rows_and_parents(source, data), show)


def _rows_and_parents(
    source: Result | Network | Ensemble | Source, data: "Data | None"
) -> tuple[Table, Parents]:
    stored = isinstance(source, str | os.PathLike) and may_be_folder(source)
    if data is not None and not (stored or isinstance(source, Result)):
        table, arcs = read_for_graph(data, graph_in(source, hidden=True).ordinary(), {}, True)
        return table, parents_in(unrolled(table.variables, [*arcs]), len(table.names))
    if not (rows := (subject := Subject(source)).rows(data)):
        raise InputError("A network has no rows to be checked against. Give the table as `data=`.")
    hidden = subject.confounding
    return rows, hidden.ordinary if hidden else subject.best.distribution.causes


def _contrast(
    blend: Blend, cause: Label, values: tuple[Any, Any], target: Label, state: Any
) -> Contrast:
    """A 0 in one of a variable's columns of 0 and 1 stands for all its other states."""
    ends = [spelled_out(blend.variables, {cause: value}) for value in values]
    [name] = ends[0]
    start, end = blend.names.index(name, "the cause"), blend.names.index(target, "the target")
    if start == end:
        raise InputError(f"{cause!r} is both the cause and the target.")
    if idle := [str(v.name) for v in (blend.variables[start], blend.variables[end]) if v.leaned_on]:
        raise InputError(f"{idle[0]!r} only serves the fit, and is neither a cause nor an effect.")
    several = bool(blend.variables[start].parts)
    sides = (own if several and isinstance(own, list) else [own] for own in (e[name] for e in ends))
    first, second = (
        [float(blend.encode({name: x}, "the cause")[start, 0]) for x in side] for side in sides
    )
    if first == second:
        raise InputError(
            f"{values[0]!r} and {values[1]!r} are the same value of {cause!r}, or lie in one bin."
        )
    states, worth = blend.variables[end].states, None
    if state is not None and states:
        worth = 1.0 * (
            np.arange(len(states)) == blend.encode({target: state}, "the target")[end, 0]
        )
    elif state is not None:
        raise InputError(f"{target!r} is continuous, so its mean is compared. Give it no state.")
    elif any(isinstance(each, str) for each in states):
        raise InputError(f"Say which state of {target!r} is meant: {listed(states)}.")
    elif states:
        worth = np.array(states, float)
    return Contrast(start, (first, second), end, worth)

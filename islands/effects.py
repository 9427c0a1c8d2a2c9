"""`effect` and `check`: what the rows say about forcing a variable, and about the graph itself."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from islands.answering import from_rows, without_rows
from islands.causal.answer import Effect
from islands.causal.asking import Asked, question_of
from islands.causal.independences import Check, check_graph
from islands.causal.repeating import effect_command
from islands.errors import InputError, logger
from islands.graphs.paths import parents_in
from islands.networks.background import unrolled
from islands.networks.distribution import Parents
from islands.networks.ensemble import Ensemble
from islands.networks.evidence import Evidence
from islands.networks.given_graphs import graph_in, read_for_graph
from islands.networks.loading import Source, may_be_folder
from islands.networks.network import Network
from islands.result import Result
from islands.runs.subject import Subject
from islands.search.status_line import StatusLine
from islands.tables import Label, Table
from islands.tables.read.sources import Data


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
    randomised: bool = False,
    adjust: Iterable[Label] | Label | None = None,
    instrument: Iterable[Label] | Label | None = None,
    through: Iterable[Label] | Label | None = None,
    event: Mapping[Label, Any] | tuple[Label, Any] | str | None = None,
    horizon: float | None = None,
) -> Effect:
    """Estimate how one variable would change if another were forced from one value to another.

    What you say of the study, or else the graph and your tiers, choose what to adjust for. The rows
    give the size and its interval. A bare network has no rows, so it answers from its
    probabilities. The answer's `notes` say what it assumes, and are logged.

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
    randomised : bool, default False
        Whether the cause was assigned by chance. Then only your earlier tiers are adjusted for.
    adjust : list of labels, optional
        The variables to adjust for, whatever the graph says. An empty list adjusts for none.
    instrument : label or list of labels, optional
        What is as good as random, and bears on the target only through the cause.
    through : label or list of labels, optional
        Mediators, to part the effect into what passes through them and what does not.
    event : str or dict, optional
        The target is the time to this event, as in "died=1" or {"died": 1}, or else to the end of
        follow-up. Several states may count, as in "status=1|2". The effect is then on its mean up
        to the horizon. "none" says that no time is cut short, where some seem to be.
    horizon : float, optional
        With `event`, the time up to which it is followed. Unless given, it is as late as leaves a
        tenth of each arm under observation. In a series, it is the steps that the change lasts.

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
    subject = Subject(source)
    adjust, instrument, through = (
        list(names) if isinstance(names, Iterator) else names
        for names in (adjust, instrument, through)
    )
    asked = Asked(
        cause, before, after, target, state, among or {}, adjust, instrument, through, event
    )
    settings = {"level": level, "seed": seed, "randomised": randomised, "horizon": horizon}
    question = question_of(asked, settings, subject.best.blend, subject.config)
    table = subject.rows(data)
    found = from_rows(subject, table, question) if table else without_rows(subject, question)
    for note in found.notes:
        logger.warning("%s", note)
    until = found.horizon if question.event else None
    command = effect_command(source, data, asked, settings)
    return found._replace(
        question=asked.in_words(until), wording=asked.wording(until), command=command
    )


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

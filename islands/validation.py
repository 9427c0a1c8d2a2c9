"""K-fold cross-validation: which method and score predict unseen rows best."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple, Unpack

import numpy as np

from islands.api import host_at
from islands.errors import InputError
from islands.networks.blend import Blend
from islands.runs.plan import gather_settings, plan_run
from islands.runs.tasks import Task, cross_validation
from islands.search.findings import Findings
from islands.search.status_line import StatusLine
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile
from islands.settings.keywords import LearnKeywords
from islands.settings.methods import METHODS, make_settings
from islands.settings.questions import FoldSettings
from islands.settings.search import DEFAULT_METHOD
from islands.settings.tables import TableSettings
from islands.tables import Table
from islands.tables.folds import Folds
from islands.tables.read.sources import Data


class Validation(NamedTuple):
    """How well one method with one score predicted unseen rows, in `cross_validate`.

    Attributes
    ----------
    method : str
        The name of the search method.
    score : str
        The name of the score that the search maximised.
    log_likelihood_per_row : float
        The mean, over all rows, of the natural logarithm of a row's probability under the network
        that was learned without that row's fold. Higher is better.
    standard_error : float
        The uncertainty of that mean, estimated from how much the folds differ.
    arcs : float
        The mean number of arcs in the learned networks.
    by_fold : list of float
        The log-likelihood per row of each fold.
    """

    method: str
    score: str
    log_likelihood_per_row: float
    standard_error: float
    arcs: float
    by_fold: list[float]


@takes_settings("learn")
def cross_validate(
    data: Data,
    methods: Iterable[str] = (),
    scores: Iterable[str] = (),
    folds: int = 5,
    *,
    address: str | None = None,
    config: ConfigFile = None,
    progress: bool = True,
    **settings: Unpack[LearnKeywords],
) -> list[Validation]:
    """Find out which method and score best predict rows that they have not seen.

    The rows are split at random into parts of nearly equal size, called folds. For each fold, a
    network is learned from the other folds and judged by the probability that it gives to this one.
    Every method is tried with every score, on the same folds. States and bins are decided once,
    from the whole table. With the `ensemble` setting, the ensemble is judged in place of the best
    network.

    Parameters
    ----------
    data : table
        The table, in any form that `learn` takes.
    methods : list of str, optional
        The search methods to try. By default, only that of the `method` setting is tried.
    scores : list of str, optional
        The scores to try. By default, each method uses the `score` setting or its own default.
    folds : int, default 5
        The number of folds, from 2 to 100.
    address : str, optional
        Where to run, as for `learn`.
    config : path, optional
        A file of settings, as for `learn`. Keywords override it.
    progress : bool, default True
        Whether a long run counts its searches on a line, in a terminal or a notebook.
    **settings
        The keywords of `learn`, except `bootstrap` and `intervened`. Each goes to those methods
        that have it. A value of None means unset.

    Returns
    -------
    list of Validation
        One entry for each pair of a method and a score, best first.

    Raises
    ------
    InputError
        If the table has fewer rows than folds, or a setting applies to none of the methods.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(500)
    >>> best, other = islands.cross_validate(rows, scores=["bic", "aic"], folds=2, address="none")
    >>> best.log_likelihood_per_row >= other.log_likelihood_per_row
    True
    """
    given, folds = (
        gather_settings(data, config, settings),
        FoldSettings.check({"folds": folds}).folds,
    )
    methods = _listed(methods) or [given.get("method", DEFAULT_METHOD)]
    if name := next(filter(given.get, ("bootstrap", "intervened")), None):
        raise InputError(f"{name} does not apply to cross-validation.")
    own = {m: METHODS[m][0].model_fields if m in METHODS else given for m in methods}
    unused = {k: value for k, value in given.items() if not any(k in x for x in own.values())}
    combinations = [
        {name: value for name, value in given.items() if name in own[method]}
        | unused
        | {"method": method, "score": score or None}
        for method, score in itertools.product(methods, _listed(scores) or [given.get("score", "")])
    ]
    for each in combinations:
        make_settings(each)  # a mistake in them is told before a large table is read
    table = plan_run(
        data, None, max(combinations, key=lambda c: TableSettings.pick(c).numbers)
    ).table
    candidates = [make_settings(each, table.shape) for each in combinations]
    parts = Folds(table, folds, candidates[0].seed)

    def learner(index: int, rows: Table, _fold: int) -> Task:
        return Task(index, rows, candidates[index])

    tasks = cross_validation(parts, range(len(candidates)), learner, _judged)
    totals, arcs = np.zeros((2, len(candidates), folds))
    with host_at(address) as host, StatusLine(on=progress) as line:
        for done, (key, figures) in enumerate(host.search_all(tasks), 1):
            line.show(f"{done:,} of {totals.size:,} searches are done")
            totals[key], arcs[key] = figures
    means = totals / [rows.mass.sum() for rows in parts.held_out]
    overall, errors = totals.sum(axis=1) / table.mass.sum(), means.std(axis=1, ddof=1) / folds**0.5
    figures = (each.tolist() for each in (overall, errors, arcs.mean(axis=1), means))
    rows = zip(candidates, *figures, strict=True)
    validations = (Validation(each.method, each.score, *own) for each, *own in rows)
    return sorted(validations, key=lambda validation: -validation.log_likelihood_per_row)


def _judged(model: Blend, rows: Table, found: Findings) -> tuple[float, int]:
    """The log-likelihood of the rows, and the number of arcs."""
    return float(model.likelihoods(rows.codes, 0).logs[0] @ rows.mass), len(found.best.arcs)


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))

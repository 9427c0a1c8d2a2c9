"""`to_frame`: the library's answers as labelled DataFrames."""

from typing import Any

import pandas as pd

from islands.errors import InputError
from islands.inspection import Inspection
from islands.networks.pag import Pag
from islands.networks.posteriors import ContinuousPosterior, Posterior
from islands.result.contents import ArcStrength, Confidence
from islands.tables.notices import texts_by_column
from islands.validation import Validation


def to_frame(answer: Any) -> pd.DataFrame:
    """Lay out one of the library's answers as a table.

    A variable's own probabilities come from `Network.probability_table`.

    Parameters
    ----------
    answer : object
        A `Posterior`, or the dict of them that `marginals` returns; an `Inspection`; the list that
        `cross_validate` returns; or the `confidence`, `history`, `trace` or `optima` of a result.

    Returns
    -------
    DataFrame
        A row for each state or figure of a posterior, with "low" and "high" if it has intervals;
        for each variable of an inspection; for each method and score; or for each entry of a list.

    Raises
    ------
    InputError
        If the answer is of another kind.

    Examples
    --------
    >>> import islands
    >>> islands.to_frame(islands.load("asia").query("smoke")).to_dict()
    {'probability': {'yes': 0.5, 'no': 0.5}}
    """
    if isinstance(answer, Posterior):
        return _posterior(answer)
    if isinstance(answer, Inspection):
        return _inspection(answer)
    if isinstance(answer, Pag):
        edges = pd.DataFrame(answer.edges, columns=["from", "mark", "to"])
        return edges.join(pd.DataFrame(answer.confidence))
    if isinstance(answer, Confidence):
        frame = pd.DataFrame(answer.strengths, columns=list(ArcStrength._fields))
        return frame.assign(verdict=answer.verdicts) if answer.verdicts else frame
    if isinstance(answer, dict) and {isinstance(x, Posterior) for x in answer.values()} == {True}:
        frames = {name: _posterior(x) for name, x in answer.items()}
        return pd.concat(frames, names=["variable", "state"])
    if isinstance(answer, list) and all(hasattr(row, "_fields") for row in answer):
        frame = pd.DataFrame(answer)
        is_ranking = answer and isinstance(answer[0], Validation)
        return frame.set_index(["method", "score"]) if is_ranking else frame
    hint = " Only a run with resamples has a confidence: see `bootstrap=`." * (answer is None)
    raise InputError(f"`to_frame` has no table for {type(answer).__name__}.{hint}")


def _posterior(posterior: Posterior) -> pd.DataFrame:
    continuous = isinstance(posterior, ContinuousPosterior)
    frame = pd.Series(dict(posterior)).to_frame("value" if continuous else "probability")
    if posterior.intervals:
        frame[["low", "high"]] = list(map(list, posterior.intervals.values()))
    name = "figure" if continuous else "state"
    return frame if frame.index.nlevels > 1 else frame.rename_axis(name)


def _inspection(seen: Inspection) -> pd.DataFrame:
    notes = texts_by_column(seen.notes)
    states, gaps, names = seen.states, seen.gaps, dict.fromkeys([*seen.states, *notes])
    rows = {n: (n in states, states.get(n), gaps.get(n), " ".join(notes.get(n, ()))) for n in names}
    frame = pd.DataFrame.from_dict(rows, "index", columns=["used", "states", "gaps", "notes"])
    return (
        frame.assign(kind=pd.Series(seen.kinds)).astype({"gaps": "Int64"}).rename_axis("variable")
    )

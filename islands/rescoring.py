"""The score of a network that the user brings."""

import os

from islands.config import Scoring, validate
from islands.errors import InputError
from islands.graphs.arcs import NamedArcs, Variables, parents_by_child, read_arcs
from islands.tables.reading import Data, read_table
from scoring.families import exact_family_score, new_scorer
from scoring.rows import merge_rows


def score(
    data: Data,
    arcs: NamedArcs | str | os.PathLike[str],
    score: str = "bic",
    sample_size: float = 1.0,
) -> float:
    """The score of a DAG on a table, in natural logs; higher is better.

    `arcs` is a list of (from, to) pairs, an arcs file or a result folder.
    """
    validate(Scoring, {"score": score, "sample_size": sample_size})
    named = read_arcs(arcs) if isinstance(arcs, str | os.PathLike) else arcs
    table = read_table(data)
    variables = Variables(table.names)
    indices = variables.arcs(named, "the arcs")
    variables.refuse_cycle(indices, "The arcs")
    scorer = new_scorer(merge_rows(table.codes, table.arities), score, sample_size)
    parents, total = parents_by_child(indices), 0
    for child, name in enumerate(table.names):
        try:
            total += exact_family_score(scorer, child, parents.get(child, []))
        except OverflowError as error:
            raise InputError(f"{name!r} has too many parents: {error}.") from None
    return total / int(scorer.formula.unit)

"""What each aim picks. `docs/performance.md` compares these choices with the alternatives."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scoring.scores import MIXED

MOST_PRICE = 1000  # of `penalty` and `arc_penalty`
MOST_PAIRED = 10_000  # variables, of whose every pair something may be held
SCORING = ("score", "penalty", "arc_penalty", "sample_size")


class TableShape(NamedTuple):
    """The little that a choice of settings needs to know of a table."""

    variables: int  # without most of their lags
    rows: int
    linear: bool
    has_labels: bool


def very_wide(variables: int) -> bool:
    return variables > MOST_PAIRED


def with_aim(given: Mapping[str, Any], table: TableShape | None) -> dict[str, Any]:
    """The settings that were given, and those that their aim adds for this table."""
    if given.get("aim") == "prediction" and given.get("method", "memetic") == "memetic":
        return {"tune_score": given.keys().isdisjoint(SCORING), **given}
    if given.get("aim") != "structure" or table is None:
        return dict(given)
    score = given.get("score") or _structure_score(given, table.linear)
    variables, rows = table.variables, table.rows
    if score == MIXED:
        return {"score": score, "arc_penalty": "auto", **given}
    if score == "bic" and table.linear:
        price = regression_arc_price(variables)
        return {"score": score, "penalty": 0.5, "arc_penalty": price, **given}
    if variables > rows:
        return {"score": score, "arc_penalty": round(label_arc_price(variables, rows), 1), **given}
    return {"score": score, "arc_penalty": "auto", **given}


def label_arc_price(variables: int, rows: int) -> float:
    """Fewer rows than variables do little to keep chance arcs out."""
    return math.log(variables * math.sqrt(max(variables / rows, 1)))


def regression_arc_price(variables: int) -> float:
    """An arc has so few parameters here that most of its price is better put on the arc itself."""
    return round(1.5 * math.log(variables), 1)


def _structure_score(given: Mapping[str, Any], linear: bool) -> str:
    if "sample_size" in given:
        return "bge" if linear else "bdeu"
    if "penalty" in given:
        return "bic"
    if given.get("method") == "ges":  # which needs equivalent graphs to tie
        return "bic" if linear else "bdeu"
    if not linear:
        return "adaptive"
    return MIXED if given.get("numbers", "auto") == "auto" else "bic"

"""What each aim picks. `docs/performance.md` compares these choices with the alternatives."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

SCORING = ("score", "penalty", "arc_penalty", "sample_size")


class TableShape(NamedTuple):
    """The little that a choice of settings needs to know of a table."""

    variables: int
    rows: int
    linear: bool


def with_aim(given: Mapping[str, Any], table: TableShape | None) -> dict[str, Any]:
    """The settings that were given, and those that their aim adds for this table."""
    if given.get("aim") == "prediction" and given.get("method", "memetic") == "memetic":
        return {"smoothing": "auto", "tune_score": given.keys().isdisjoint(SCORING), **given}
    if given.get("aim") != "structure" or table is None:
        return dict(given)
    score = given.get("score") or _structure_score(given, table.linear)
    variables, rows = table.variables, table.rows
    if score == "bic" and table.linear:
        # An arc has so few parameters here that most of its price is better put on the arc itself.
        price = round(1.5 * math.log(variables), 1)
        return {"score": score, "penalty": 0.5, "arc_penalty": price, **given}
    if variables > rows:  # so few rows do little to keep chance arcs out
        price = round(math.log(variables * math.sqrt(variables / rows)), 1)
        return {"score": score, "arc_penalty": price, **given}
    return {"score": score, "arc_penalty": "auto", **given}


def _structure_score(given: Mapping[str, Any], linear: bool) -> str:
    if "sample_size" in given:
        return "bge" if linear else "bdeu"
    if linear or "penalty" in given:
        return "bic"
    return "bdeu" if given.get("method") == "ges" else "adaptive"  # ges needs equivalent scores

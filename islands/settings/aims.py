"""What each aim picks. `docs/performance.md` compares these choices with the alternatives."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

MOST_PRICE = 1000  # of `penalty` and `arc_penalty`
MOST_PAIRED = 10_000  # variables, of whose every pair something may be held
SCORING = ("score", "penalty", "arc_penalty", "sample_size")


class TableShape(NamedTuple):
    """The little that a choice of settings needs to know of a table."""

    variables: int  # without most of their lags
    rows: int
    linear: bool
    # Squared partial correlations that are put down to a rough model, as means over the variables:
    misfit: float = 0.0  # for each coefficient, from curves
    blur: float = 0.0  # for each arc, from ties and ranks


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
    if score == "bic" and table.linear:
        # An arc has so few parameters here that most of its price is better put on the arc itself.
        # Ties and curves are modelled only roughly, and with many rows what is left would pass for
        # arcs. So a part of each price grows with the rows.
        price = round(1.5 * math.log(variables) + rows * table.blur / 2, 1)
        penalty = round(0.5 + rows * table.misfit / math.log(rows + 1), 2)
        return {
            "score": score,
            "penalty": min(penalty, MOST_PRICE),
            "arc_penalty": min(price, MOST_PRICE),
            **given,
        }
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

"""What each aim picks. `docs/performance.md` compares these choices with the alternatives."""

from collections.abc import Mapping
from typing import Any


def with_aim(given: Mapping[str, Any], linear: bool) -> dict[str, Any]:
    """The settings that were given, and those that their aim adds for this kind of table."""
    if given.get("aim") != "structure":
        return dict(given)
    score = "adaptive"
    if "penalty" in given:
        score = "bic"
    elif linear:
        score = "bge"
    elif given.get("method") == "ges" or "sample_size" in given:  # adaptive cannot serve these
        score = "bdeu"
    return {"score": score, "arc_penalty": "auto", **given}

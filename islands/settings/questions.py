"""The settings of questions to a fitted network, and of cross-validation."""

from typing import Literal

from islands.settings.base import Settings, setting
from islands.settings.tables import RowSettings


class DrawSettings(Settings):
    seed: int = setting(0, "The seed of the random draws.", ge=0, lt=2**63)


class IntervalSettings(DrawSettings):
    level: float = setting(0.9, "The share of samples that an interval is to hold.", gt=0, lt=1)


class SampleSettings(DrawSettings):
    rows: int = setting(..., "How many rows to draw.", ge=1)


class AskSettings(RowSettings, DrawSettings):
    """How to read the rows that a model is asked about."""

    section = "Settings"
    unknown: Literal["error", "gap"] = setting(
        "error",
        "What to do with a label that is not one of its variable's states: refuse the table "
        "(error), or read it as a missing value (gap).",
    )


class PredictSettings(AskSettings):
    rule: Literal["mixture", "bayes"] = setting(
        "mixture",
        "How an ensemble's networks make one prediction: as a mixture of them all "
        "(mixture), or by the voting rule that was fitted for this target (bayes).",
    )


class FoldSettings(Settings):
    folds: int = setting(
        5, "Split the rows into this many parts, and test on each in turn.", ge=2, le=100
    )

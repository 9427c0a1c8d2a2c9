"""The settings of questions to a fitted network, and of cross-validation."""

from typing import Literal

from islands.settings.base import Settings, setting
from islands.settings.tables import RowSettings


class DrawSettings(Settings):
    seed: int = setting(0, "For random draws.", ge=0, lt=2**63)


class SampleSettings(DrawSettings):
    rows: int = setting(..., "How many rows to draw.", ge=1)


class AskSettings(RowSettings, DrawSettings):
    """How to read the rows that a model is asked about."""

    section = "Settings"
    unknown: Literal["error", "gap"] = setting("error", "What to do with a label that is no state.")


class PredictSettings(AskSettings):
    rule: Literal["mixture", "bayes"] = setting("mixture", "How an ensemble's members combine.")


class FoldSettings(Settings):
    folds: int = setting(5, "The number of folds.", ge=2, le=100)

"""The settings of questions to a fitted network, and of cross-validation."""

from typing import Literal

from pydantic import Field

from islands.settings.base import Settings
from islands.settings.search import SeedSettings
from islands.settings.tables import RowSettings


class IntervalSettings(SeedSettings):
    level: float = Field(default=0.9, gt=0, lt=1)
    """The share of samples that an interval is to hold."""


class EffectSettings(IntervalSettings):
    randomised: bool = False
    """Whether the cause was assigned by chance."""
    horizon: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The time up to which an event is followed, or the steps for which a cause is held."""


class SampleSettings(SeedSettings):
    rows: int = Field(ge=1)
    """How many rows to draw."""


class AskSettings(RowSettings, SeedSettings):
    """How to read the rows that a model is asked about."""

    section = "Settings"
    unknown: Literal["error", "gap"] = "error"
    """What to do with a label that is not one of its variable's states: refuse the table (error),
    or read it as a missing value (gap)."""


class ForecastSettings(AskSettings):
    steps: int | None = Field(default=None, ge=1, le=10_000)
    """How many steps to predict. Unless given, it is those that the history has a plan for, or else
    1."""
    level: float = Field(default=0.9, gt=0, lt=1)
    """The share of outcomes that an interval is to hold."""


class PredictSettings(AskSettings):
    rule: Literal["mixture", "bayes"] = "mixture"
    """How an ensemble's networks make one prediction: as a mixture of them all (mixture), or by the
    voting rule that was fitted for this target (bayes)."""


class FoldSettings(Settings):
    folds: int = Field(default=5, ge=2, le=100)
    """Split the rows into this many parts, and test on each in turn."""

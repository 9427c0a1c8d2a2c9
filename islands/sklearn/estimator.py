"""The base class of the estimators."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from islands.api import learn
from islands.errors import InputError
from islands.networks.model import Model
from islands.settings.base import without_unset
from islands.settings.config_file import with_config
from islands.settings.tables import TableSettings
from islands.tables import plain


@dataclass(repr=False, eq=False)
class Estimator(BaseEstimator):
    """What the estimators share. `fit` checks the parameters, and passes them to `islands.learn`.

    Attributes
    ----------
    result_ : Result
        All that `islands.learn` returned.
    network_ : Network
        The best network that was found.
    model_ : Network or Ensemble
        The model that gives the answers: the ensemble if one was learned, and otherwise `network_`.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The names of the columns of X. It is set only if they are all strings.

    Parameters
    ----------
    method : str, default "memetic"
        The search method.
    scoring_method : str, optional
        The score that the search maximises, which `learn` calls `score`. By default, the search
        aims at the true structure, and picks the score for that.
    max_parents : int, optional
        The most parents that a variable may have. The default is 15, or 200 if any variable
        is continuous.
    bins : int, optional
        Cut each numeric column into this many ranges; 3 with `numbers="bins"`. That applies to a
        float column that has fractions, and to any other numeric column with over 20 values.
    numbers : "auto", "bins" or "continuous", optional
        What to make of numeric columns, as for `learn`.
    smoothing : float or "auto", optional
        The number that is added to every count when probabilities are estimated. By default,
        the data choose how far each table is pulled toward simpler ones.
    ensemble : int, optional
        Keep up to this many different networks, and predict with all of them together.
    generations : int, optional
        Stop the search after this many generations.
    time_limit : float, optional
        Stop the search after this many seconds.
    random_state : int or RandomState, optional
        The seed of the search, or a generator to draw it from. None means 0, so fitting is
        repeatable by default.
    address : str or None, default "none"
        Where to run, as for `learn`. The default is this process.
    options : dict, optional
        Any other keywords of `learn`, such as `tiers` or `aim`. They override the parameters.
    """

    method: str = "memetic"
    _: KW_ONLY
    scoring_method: str | None = None
    max_parents: int | None = None
    bins: int | None = None
    numbers: str | None = None
    smoothing: float | str | None = None
    ensemble: int | None = None
    generations: int | None = None
    time_limit: float | None = None
    random_state: int | np.random.RandomState | None = None
    address: str | None = "none"
    options: dict[str, Any] | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, rows: Any, reset: bool) -> pd.DataFrame:
        """Check X and return it as a frame. `reset` is True when fitting, to record its columns.

        A frame keeps its column types. An array's columns are named 0, 1, 2 and so on.
        """
        if not reset:
            check_is_fitted(self)
        rows = rows.to_pandas() if hasattr(rows, "to_pandas") else rows  # as Arrow's and polars' do
        is_frame = isinstance(rows, pd.DataFrame)
        checks = {"dtype": None, "ensure_all_finite": "allow-nan"}  # of an array
        rows = validate_data(self, rows, reset=reset, skip_check_array=is_frame, **checks)
        frame = pd.DataFrame(rows)
        if reset:
            self._columns = frame.columns
        return frame.set_axis(self._columns, axis="columns")

    def _target_name(self, y: Any) -> str:
        if y is None:
            kind = type(self).__name__
            raise ValueError(f"{kind} requires y to be passed, but the target y is None.")
        return self._unused(as_text(getattr(y, "name", None) or "") or "target")

    def _unused(self, name: str) -> str:
        while name in map(as_text, self._columns):
            name += "_"
        return name

    def _given(self) -> dict[str, Any]:
        """The options, with those of any config file that they name."""
        options = without_unset(self.options or {})
        return with_config(options.pop("config", None), options)

    def _reading(self) -> TableSettings:
        return TableSettings.pick(self._given())

    def _keywords(self, frame: pd.DataFrame, target: str | None = None) -> dict[str, Any]:
        """Those of `learn`."""
        settings = {field.name: getattr(self, field.name) for field in fields(Estimator)}
        settings["score"], seed = settings.pop("scoring_method"), settings.pop("random_state")
        drawn = isinstance(seed, np.random.RandomState)
        settings["seed"] = int(seed.randint(2**31)) if drawn else seed
        del settings["options"]
        reading = TableSettings.pick(without_unset(settings) | self._given())
        if reading.numbers != "auto":  # or a small fold would have too few values to be measured
            labelled = set(map(as_text, (*reading.categorical, *reading.states)))
            floats = frame.select_dtypes([np.float32, np.float64])
            fractions = (name for name, values in floats.items() if (values % 1 > 0).any())
            settings["numeric"] = [name for name in fractions if as_text(name) not in labelled]
        if self._given().get("aim") == "prediction":
            settings["target"] = target
        if target is not None and "bootstrap" not in self._given():
            settings["bootstrap"] = 0  # a prediction does not use the arcs' strengths
        return settings | (self.options or {})

    def _weighed(
        self, frame: pd.DataFrame, sample_weight: Any
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """With a column for the weights, and the keyword that names it."""
        if sample_weight is None:
            return frame, {}
        weights = check_array(sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True)
        check_consistent_length(frame, weights := column_or_1d(weights))
        if not weights.any():
            raise InputError("Every sample weight is zero.")
        name = self._unused("weight of " + getattr(self, "target_", "the row"))
        frame = frame.assign(**{name: weights})[weights > 0]  # or they would have a say in the bins
        return frame, {"weights": name}

    def _learn(self, frame: pd.DataFrame, keywords: dict[str, Any]) -> None:
        self.result_ = learn(frame, **keywords)
        self.network_ = self.result_.network
        self.model_: Model = self.result_.ensemble or self.network_


Estimator.__init__.__doc__ = Estimator.__doc__


def as_text(name: object) -> str:
    """A column's name as the network has it."""
    return str(plain(name))

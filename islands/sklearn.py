"""Estimators for scikit-learn, which is an extra: `pip install ".[sklearn]"`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from islands.api import learn
from islands.networks.model import Model

__all__ = ["BayesianNetworkClassifier", "StructureLearner"]


class _Estimator(BaseEstimator):
    def __init__(
        self,
        method: str = "memetic",
        *,
        scoring_method: str | None = None,
        max_parents: int | None = None,
        bins: int = 3,
        smoothing: float = 1.0,
        ensemble: int | None = None,
        generations: int | None = None,
        time_limit: float | None = None,
        random_state: int | None = None,
        address: str | None = "none",
        options: dict[str, Any] | None = None,
    ) -> None:
        """`scoring_method` is `learn`'s `score`, and `random_state` its `seed`.

        `options` holds any other settings of `learn`, such as `tiers`.
        """
        self.method, self.scoring_method, self.max_parents = method, scoring_method, max_parents
        self.bins, self.smoothing, self.ensemble = bins, smoothing, ensemble
        self.generations, self.time_limit, self.random_state = generations, time_limit, random_state
        self.address, self.options = address, options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, rows: Any, reset: bool) -> pd.DataFrame:
        """A frame keeps its types. An array's columns are named 0, 1, 2 and so on."""
        if not reset:
            check_is_fitted(self)
        is_frame = isinstance(rows, pd.DataFrame)
        checks: dict[str, Any] = (
            {} if is_frame else {"dtype": None, "ensure_all_finite": "allow-nan"}
        )
        frame = pd.DataFrame(
            validate_data(self, rows, reset=reset, skip_check_array=is_frame, **checks)
        )
        if reset:
            self._columns = frame.columns
        return frame.set_axis(self._columns, axis="columns")

    def _learn(self, frame: pd.DataFrame) -> None:
        settings = self.get_params(deep=False)
        settings["score"], settings["seed"] = (
            settings.pop("scoring_method"),
            settings.pop("random_state"),
        )
        options = settings.pop("options") or {}
        # A measurement is binned even in a fold so small that it has 20 values or fewer.
        labelled = {
            str(name) for name in (*options.get("categorical", ()), *options.get("states", ()))
        }
        floats = frame.select_dtypes([np.float32, np.float64])
        settings["numeric"] = [
            n for n, x in floats.items() if (x % 1 > 0).any() and str(n) not in labelled
        ]
        self.result_ = learn(frame, **settings | options)
        self.network_ = self.result_.network
        self.model_: Model = self.result_.ensemble or self.network_


class StructureLearner(DensityMixin, _Estimator):
    """Learns a network from all the columns of X. Its `score` is the log-likelihood per row."""

    def fit(self, X: Any, y: object = None) -> Self:  # noqa: N803 (scikit-learn's name)
        self._learn(frame := self._frame(X, reset=True))
        names = {str(name): name for name in frame.columns}
        self.adjacency_matrix_ = pd.DataFrame(0, frame.columns, frame.columns)
        for parent, child in self.network_.arcs:
            self.adjacency_matrix_.loc[names[str(parent)], names[str(child)]] = 1
        return self

    @property
    def causal_graph_(self) -> Any:
        """A pgmpy DAG. Needs pgmpy."""
        check_is_fitted(self)
        from pgmpy.base import DAG

        graph = DAG(self.network_.arcs)
        graph.add_nodes_from(self._columns)
        return graph

    def score(self, X: Any, y: object = None) -> float:  # noqa: N803
        """A label that fitting never saw counts as a gap."""
        frame = self._frame(X, reset=False)
        return self.model_.evaluate(frame, unknown="gap")["log_likelihood_per_row"]


class BayesianNetworkClassifier(ClassifierMixin, _Estimator):
    """Learns a network over X and y, and predicts y from whatever each row has.

    In `options`, y goes by its name if it is a named Series, and otherwise by "target".
    """

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        frame = self._frame(X, reset=True)
        if y is None:
            raise ValueError("The classifier requires y to be passed, but the target y is None.")
        self.target_ = str(getattr(y, "name", None) or "target")
        while self.target_ in map(str, frame.columns):
            self.target_ += "_"
        check_classification_targets(y := column_or_1d(y, warn=True))
        check_consistent_length(frame, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        frame = frame.copy()
        frame[self.target_] = pd.Categorical.from_codes(codes, pd.Index(map(str, self.classes_)))
        self._learn(frame)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """A label that fitting never saw counts as a gap."""
        frame = self._frame(X, reset=False).copy()
        frame[self.target_] = None
        return self.model_.predict_proba(frame, self.target_, unknown="gap").to_numpy()

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

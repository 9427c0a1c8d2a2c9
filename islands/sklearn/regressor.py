"""The estimator that predicts a number."""

from typing import Any, Self

from sklearn.base import RegressorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_array

from islands.settings.base import without_unset
from islands.settings.tables import TableSettings
from islands.sklearn.estimator import Estimator


class BayesianNetworkRegressor(RegressorMixin, Estimator):
    """A scikit-learn regressor that learns one Bayesian network over X and y together.

    y is a number, and the columns of X are taken as `learn` would take them. It predicts
    from whichever values a row has, so missing values need no imputing. Its parameters,
    and the attributes that `fit` sets in every estimator, are described under `__init__`.

    Attributes
    ----------
    target_ : str
        The name of y in the network, by which `options` can refer to it. It is y's own name if y is
        a named Series, and otherwise "target". Underscores are appended if X has a column of that
        name.

    Examples
    --------
    >>> import numpy as np
    >>> from islands.sklearn import BayesianNetworkRegressor
    >>> X = np.random.default_rng(0).normal(size=(500, 3))
    >>> regressor = BayesianNetworkRegressor().fit(X[:, :2], 2 * X[:, 0] + 0.1 * X[:, 2])
    >>> regressor.predict([[1.0, np.nan]]).round(1).tolist()
    [2.0]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Learn a network over the columns of X and the number y.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : Series or 1-D array
            The number that belongs to each row.
        sample_weight : 1-D array, optional
            How much each row counts beside the others, as `weights` does for `learn`.

        Returns
        -------
        BayesianNetworkRegressor
            This estimator, now fitted.
        """
        frame = self._frame(X, reset=True).copy()
        self.target_ = self._target_name(y)
        y = check_array(column_or_1d(y, warn=True), dtype=float, ensure_2d=False, input_name="y")
        check_consistent_length(frame, y)
        frame[self.target_] = y
        frame, weighing = self._weighed(frame, sample_weight)
        keywords = self._keywords(frame, self.target_)
        reading = TableSettings.pick(self._given() | without_unset(keywords))
        kind = "numeric" if reading.numbers == "auto" else "continuous"
        self._learn(frame, keywords | weighing | {kind: [*getattr(reading, kind), self.target_]})
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:  # noqa: N803
        """Predict the mean of y for each row of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`. A label that `fit` never saw counts as a missing
            value.
        return_std : bool, default False
            Whether to return the standard deviation of y in each row too.

        Returns
        -------
        ndarray or tuple of two
            The means and, if they were asked for, the standard deviations.
        """
        frame = self._frame(X, reset=False).copy()
        frame[self.target_] = None
        summary = self.model_.predict_summary(frame, self.target_, (), unknown="gap")
        means, deviations = summary.to_numpy().T
        return (means, deviations) if return_std else means

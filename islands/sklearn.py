"""Estimators for scikit-learn, which is an extra: `pip install ".[sklearn]"`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, DensityMixin, RegressorMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from islands.api import learn
from islands.networks.model import Model
from islands.settings.base import without_unset
from islands.settings.config_file import with_config
from islands.settings.tables import TableSettings
from islands.tables.columns import Column, folded, plain
from islands.tables.variable import without_labels

__all__ = ["BayesianNetworkClassifier", "BayesianNetworkRegressor", "StructureLearner"]


class _Estimator(BaseEstimator):
    """What the estimators share: their parameters, the checks on X and the call to `learn`."""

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
        random_state: int | np.random.RandomState | None = None,
        address: str | None = "none",
        options: dict[str, Any] | None = None,
    ) -> None:
        """Store the parameters. They are checked, and passed to `islands.learn`, by `fit`.

        Parameters
        ----------
        method : str, default "memetic"
            The search method.
        scoring_method : str, optional
            The score that the search maximises, which `learn` calls `score`. The default is "bic",
            except for the method "speciated".
        max_parents : int, optional
            The most parents that a variable may have. The default is 15, or 200 if any variable
            is continuous.
        bins : int, default 3
            The number of ranges that a numeric column is cut into. This applies to a float column
            that has fractions, and to any other numeric column with over 20 values. With
            `options={"numbers": "continuous"}`, and in the regressor, such columns stay numbers.
        smoothing : float, default 1.0
            The number that is added to every count when probabilities are estimated.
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
            Any other keywords of `learn`, such as `tiers`. They override the parameters above.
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
        """Check X and return it as a frame. `reset` is True when fitting, to record its columns.

        A frame keeps its column types. An array's columns are named 0, 1, 2 and so on.
        """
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

    def _target_name(self, y: Any) -> str:
        if y is None:
            kind = type(self).__name__
            raise ValueError(f"{kind} requires y to be passed, but the target y is None.")
        name = _text(getattr(y, "name", None) or "") or "target"
        while name in map(_text, self._columns):
            name += "_"
        return name

    def _options(self) -> dict[str, Any]:
        return dict(self.options or {})

    def _reading(self) -> TableSettings:
        options = without_unset(self._options())
        return TableSettings.pick(with_config(options.pop("config", None), options))

    def _learn(self, frame: pd.DataFrame) -> None:
        settings = self.get_params(deep=False)
        settings["score"], seed = settings.pop("scoring_method"), settings.pop("random_state")
        drawn = isinstance(seed, np.random.RandomState)
        settings["seed"] = int(seed.randint(2**31)) if drawn else seed
        del settings["options"]
        # `learn` bins a column only if it has over 20 values. Name the columns that have fractions
        # as numeric, so that they are binned even in a small fold of a cross-validation.
        reading = self._reading()
        labelled = set(map(_text, (*reading.categorical, *reading.states)))
        floats = frame.select_dtypes([np.float32, np.float64])
        settings["numeric"] = [
            n for n, x in floats.items() if (x % 1 > 0).any() and _text(n) not in labelled
        ]
        self.result_ = learn(frame, **settings | self._options())
        self.network_ = self.result_.network
        self.model_: Model = self.result_.ensemble or self.network_


class StructureLearner(DensityMixin, _Estimator):
    """A scikit-learn estimator that learns a Bayesian network over all the columns of X.

    Its parameters are described under `__init__`. The attributes below are set by `fit`.

    Attributes
    ----------
    adjacency_matrix_ : DataFrame
        A square table with a row and a column for each column of X. A cell is 1 if there is an arc
        from its row's variable to its column's variable, and otherwise 0.
    result_ : Result
        All that `islands.learn` returned.
    network_ : Network
        The best network that was found.
    model_ : Network or Ensemble
        The model that gives the probabilities: the ensemble if one was learned, and otherwise
        `network_`.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The names of the columns of X. It is set only if they are all strings.

    Examples
    --------
    >>> import islands
    >>> from islands.sklearn import StructureLearner
    >>> rows = islands.load("asia").sample(1000)
    >>> learner = StructureLearner(options={"require": [("smoke", "lung")]}).fit(rows)
    >>> int(learner.adjacency_matrix_.loc["smoke", "lung"])
    1
    """

    def fit(self, X: Any, y: object = None) -> Self:  # noqa: N803 (scikit-learn's name)
        """Learn a network from the rows of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : ignored
            It is accepted because scikit-learn passes it.

        Returns
        -------
        StructureLearner
            This estimator, now fitted.
        """
        self._learn(frame := self._frame(X, reset=True))
        names = {_text(name): name for name in frame.columns}
        self.adjacency_matrix_ = pd.DataFrame(0, frame.columns, frame.columns)
        for parent, child in self.network_.arcs:
            self.adjacency_matrix_.loc[names[str(parent)], names[str(child)]] = 1
        return self

    @property
    def causal_graph_(self) -> Any:
        """The learned arcs as a pgmpy `DAG`, which needs the pgmpy package.

        Despite the name, an arc shows a statistical dependence, which need not be a cause.
        """
        check_is_fitted(self)
        from pgmpy.base import DAG

        names = {_text(name): name for name in self._columns}
        graph = DAG([(names[str(a)], names[str(b)]) for a, b in self.network_.arcs])
        graph.add_nodes_from(self._columns)
        return graph

    def score(self, X: Any, y: object = None) -> float:  # noqa: N803
        """Measure how probable the fitted model finds the rows of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`. A label that `fit` never saw counts as a missing
            value.
        y : ignored
            It is accepted because scikit-learn passes it.

        Returns
        -------
        float
            The mean of the natural logarithms of the rows' probabilities. Higher is better.
        """
        frame = self._frame(X, reset=False)
        return self.model_.evaluate(frame, unknown="gap")["log_likelihood_per_row"]


class BayesianNetworkClassifier(ClassifierMixin, _Estimator):
    """A scikit-learn classifier that learns one Bayesian network over X and y together.

    It predicts y from whichever values a row has, so missing values need no imputing. Its
    parameters are described under `__init__`. The attributes below are set by `fit`.

    Attributes
    ----------
    classes_ : ndarray
        The distinct values of y, sorted.
    target_ : str
        The name of y in the network, by which `options` can refer to it. It is y's own name if y is
        a named Series, and otherwise "target". Underscores are appended if X has a column of that
        name. Its states are the classes as text. If reading a table would change or merge any of
        those, as with "" or "no ", they are "class 0", "class 1" and so on instead.
    result_ : Result
        All that `islands.learn` returned.
    network_ : Network
        The best network that was found.
    model_ : Network or Ensemble
        The model that gives the probabilities: the ensemble if one was learned, and otherwise
        `network_`.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The names of the columns of X. It is set only if they are all strings.

    Examples
    --------
    >>> import islands
    >>> from islands.sklearn import BayesianNetworkClassifier
    >>> rows = islands.load("asia").sample(1000)
    >>> symptoms = rows[["smoke", "xray", "dysp"]]
    >>> classifier = BayesianNetworkClassifier().fit(symptoms, rows["lung"])
    >>> classifier.classes_.tolist(), classifier.predict_proba(symptoms).shape
    (['no', 'yes'], (1000, 2))
    """

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Learn a network over the columns of X and the class y.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : Series or 1-D array
            The class of each row.

        Returns
        -------
        BayesianNetworkClassifier
            This estimator, now fitted.
        """
        frame = self._frame(X, reset=True)
        self.target_ = self._target_name(y)
        check_classification_targets(y := column_or_1d(y, warn=True))
        check_consistent_length(frame, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        frame = frame.copy()
        self._states = _states_for(self.classes_, self._reading())
        frame[self.target_] = pd.Categorical.from_codes(codes, pd.Index(self._states))
        self._learn(frame)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Compute the probability of each class for each row of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`. A label that `fit` never saw counts as a missing
            value.

        Returns
        -------
        ndarray
            A row for each row of X, and a column for each class in the order of `classes_`.
        """
        frame = self._frame(X, reset=False).copy()
        frame[self.target_] = None
        chances = self.model_.predict_proba(frame, self.target_, unknown="gap")
        return chances.rename(columns=str)[self._states].to_numpy()

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        """Predict the most probable class for each row of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`. A label that `fit` never saw counts as a missing
            value.

        Returns
        -------
        ndarray
            One of `classes_` for each row.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class BayesianNetworkRegressor(RegressorMixin, _Estimator):
    """A scikit-learn regressor that learns one Bayesian network over X and y together.

    y is continuous, and so are the measurements in X, unless `options` say otherwise. It predicts
    from whichever values a row has, so missing values need no imputing. Its parameters are
    described under `__init__`. The attributes below are set by `fit`.

    Attributes
    ----------
    target_ : str
        The name of y in the network, by which `options` can refer to it. It is y's own name if y is
        a named Series, and otherwise "target". Underscores are appended if X has a column of that
        name.
    result_ : Result
        All that `islands.learn` returned.
    network_ : Network
        The best network that was found.
    model_ : Network or Ensemble
        The model that predicts: the ensemble if one was learned, and otherwise `network_`.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray
        The names of the columns of X. It is set only if they are all strings.

    Examples
    --------
    >>> import numpy as np
    >>> from islands.sklearn import BayesianNetworkRegressor
    >>> X = np.random.default_rng(0).normal(size=(500, 3))
    >>> regressor = BayesianNetworkRegressor().fit(X[:, :2], 2 * X[:, 0] + 0.1 * X[:, 2])
    >>> regressor.predict([[1.0, np.nan]]).round(1).tolist()
    [2.0]
    """

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        """Learn a network over the columns of X and the number y.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : Series or 1-D array
            The number that belongs to each row.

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
        self._learn(frame)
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

    def _options(self) -> dict[str, Any]:
        options = without_unset(super()._options())
        given = with_config(options.pop("config", None), options)
        named = TableSettings.pick({"continuous": given.get("continuous")}).continuous
        return (
            {"numbers": "continuous"} | super()._options() | {"continuous": [*named, self.target_]}
        )


def _text(name: object) -> str:
    """A column's name as the network has it."""
    return str(plain(name))


def _states_for(classes: NDArray[Any], reading: TableSettings) -> list[str]:
    """A state for each class, which nothing meant for the text of files can alter."""
    texts = list(map(str, classes))
    kept = without_labels(Column.of("", texts), reading.na).labels
    if kept == texts and not (reading.merge_case and len(set(map(folded, texts))) < len(texts)):
        return texts
    return [f"class {index}" for index in range(len(classes))]

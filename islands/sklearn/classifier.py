"""The estimator that predicts a class."""

import inspect
from dataclasses import dataclass, field
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from islands.api import host_at
from islands.errors import InputError, suggestion
from islands.graphs.hubs import Shape, with_hub
from islands.preparation.prepare import prepared_table
from islands.runs.plan import gather_settings
from islands.settings.methods import LEARN_NAMES, make_settings
from islands.settings.tables import TableSettings
from islands.sklearn.estimator import Estimator
from islands.sklearn.shapes import judge_shapes
from islands.tables import Column
from islands.tables.cells.sheet import without_labels
from islands.tables.columns import folded

_STRUCTURES = (*get_args(Shape), "auto")
_PARAMETERS = f"""{inspect.cleandoc(Estimator.__doc__ or "")}
structure : str, default "free"
    The shape of the network. With "free", y is a variable like any other. With the rest, y is a
    parent of every feature, and a feature has no other parent ("naive", for naive Bayes), one in a
    tree over the features ("tan", for tree-augmented naive Bayes), or whichever the search finds
    ("augmented"). "auto" takes the one of those four that does best in a five-fold
    cross-validation, by its log loss and by how well it ranks the rows (AUC).
"""


@dataclass(repr=False, eq=False)
class BayesianNetworkClassifier(ClassifierMixin, Estimator):
    """A scikit-learn classifier that learns one Bayesian network over X and y together.

    It predicts y from whichever values a row has, so missing values need no imputing. Its
    parameters,
    and the attributes that `fit` sets in every estimator, are described under `__init__`.

    Attributes
    ----------
    classes_ : ndarray
        The distinct values of y, sorted.
    target_ : str
        The name of y in the network, by which `options` can refer to it. It is y's own name if y is
        a named Series, and otherwise "target". Underscores are appended if X has a column of that
        name. Its states are the classes as text. If reading a table would change or merge any of
        those, as with "" or "no ", they are "class 0", "class 1" and so on instead.
    structure_ : str
        The structure that was used: that of the parameter, or the one that "auto" chose.
    log_losses_ : dict
        With "auto", the cross-validated log loss of each structure. Otherwise it is empty.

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

    structure: str = field(default="free", kw_only=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        """Learn a network over the columns of X and the class y.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : Series or 1-D array
            The class of each row.
        sample_weight : 1-D array, optional
            How much each row counts beside the others, as `weights` does for `learn`.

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
        frame, weighing = self._weighed(frame, sample_weight)
        keywords = self._keywords(frame, self.target_) | weighing
        keywords["categorical"] = [*self._reading().categorical, self.target_]  # however rare
        self._learn(frame, keywords | self._shape(frame, keywords))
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

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Compute the natural logarithms of the probabilities that `predict_proba` gives.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`.

        Returns
        -------
        ndarray
            A row for each row of X, and a column for each class in the order of `classes_`.
        """
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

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

    def _shape(self, frame: pd.DataFrame, keywords: dict[str, Any]) -> dict[str, Any]:
        """Settle the structure, and return the keywords that give it."""
        if self.structure not in _STRUCTURES:
            hint = suggestion(str(self.structure), _STRUCTURES)
            raise InputError(f"There is no structure {self.structure!r}. {hint}")
        self.structure_: Any = self.structure
        self.log_losses_: dict[Shape, float] = {}
        if self.structure == "free":
            return {}
        # A structure's arcs are wanted however weak they are, so they get no price by default.
        aim = {"aim": self._given().get("aim", "score")}
        given = keywords | aim
        address, config = given.pop("address"), given.pop("config", None)
        values = gather_settings(
            frame, config, {k: v for k, v in given.items() if k in LEARN_NAMES}
        )
        table = prepared_table(frame, TableSettings.pick(values))
        settings = make_settings(values, table.shape)
        if self.structure == "auto":
            with host_at(address) as host:
                verdicts = judge_shapes(table, settings, self.target_, host)
            self.log_losses_ = {shape: verdict.log_loss for shape, verdict in verdicts.items()}
            self.structure_ = min(verdicts, key=lambda shape: verdicts[shape].badness)
        shaped = with_hub(table, settings, table.index(self.target_, "y"), self.structure_)
        return aim | {name: value for name, value in shaped if value != getattr(settings, name)}


BayesianNetworkClassifier.__init__.__doc__ = _PARAMETERS


def _states_for(classes: NDArray[Any], reading: TableSettings) -> list[str]:
    """A state for each class, which nothing meant for the text of files can alter."""
    texts = list(map(str, classes))
    kept = without_labels(Column.of("", texts), reading.na).labels
    if kept == texts and not (reading.merge_case and len(set(map(folded, texts))) < len(texts)):
        return texts
    return [f"class {index}" for index in range(len(classes))]

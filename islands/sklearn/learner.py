"""The estimator that learns a network over all the columns of X."""

from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import DensityMixin
from sklearn.utils.validation import check_is_fitted

from islands.networks.posteriors import warn_unless_exact
from islands.settings.questions import AskSettings
from islands.sklearn.estimator import Estimator, as_text


class StructureLearner(DensityMixin, Estimator):
    """A scikit-learn estimator that learns a Bayesian network over all the columns of X.

    Its parameters,
    and the attributes that `fit` sets in every estimator, are described under `__init__`.

    Attributes
    ----------
    adjacency_matrix_ : DataFrame
        A square table with a row and a column for each column of X. A cell is 1 if there is an arc
        from its row's variable to its column's variable, and otherwise 0.

    Examples
    --------
    >>> import islands
    >>> from islands.sklearn import StructureLearner
    >>> rows = islands.load("asia").sample(1000)
    >>> learner = StructureLearner(options={"require": [("smoke", "lung")]}).fit(rows)
    >>> int(learner.adjacency_matrix_.loc["smoke", "lung"])
    1
    """

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:  # noqa: N803
        """Learn a network from the rows of X.

        Parameters
        ----------
        X : DataFrame or 2-D array
            The training rows, which may hold labels, numbers and missing values.
        y : ignored
            It is accepted because scikit-learn passes it.
        sample_weight : 1-D array, optional
            How much each row counts beside the others, as `weights` does for `learn`.

        Returns
        -------
        StructureLearner
            This estimator, now fitted.
        """
        frame = self._frame(X, reset=True)
        weighed, weighing = self._weighed(frame, sample_weight)
        self._learn(weighed, self._keywords(frame) | weighing)
        self.adjacency_matrix_ = pd.DataFrame(0, frame.columns, frame.columns)
        for parent, child in self._arcs():
            self.adjacency_matrix_.loc[parent, child] = 1
        return self

    def _arcs(self) -> list[tuple[Any, Any]]:
        """Between columns of X. Where several are one variable, each has its arcs."""
        names = {as_text(name): name for name in self._columns}
        own = {v.name: v.parts or [v.name] for v in self.network_.blend.variables}
        pairs = (pair for a, b in self.network_.arcs for pair in product(own[a], own[b]))
        return [(names[str(parent)], names[str(child)]) for parent, child in pairs]

    @property
    def causal_graph_(self) -> Any:
        """The learned arcs as a pgmpy `DAG`, which needs the pgmpy package.

        Despite the name, an arc shows a statistical dependence, which need not be a cause.
        """
        check_is_fitted(self)
        from pgmpy.base import DAG

        graph = DAG(self._arcs())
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

    def score_samples(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Measure how probable the fitted model finds each row of X, as to look for outliers.

        Parameters
        ----------
        X : DataFrame or 2-D array
            Rows with the same columns as in `fit`. A label that `fit` never saw counts as a missing
            value.

        Returns
        -------
        ndarray
            For each row, the natural logarithm of the probability of the values that it has.
        """
        frame, asked = self._frame(X, reset=False), AskSettings.check({"unknown": "gap"})
        blend = self.model_.blend
        inferred = blend.infer(blend.read(frame, asked).codes, None, asked.seed)
        warn_unless_exact(inferred.exact, "The log-likelihood")
        return np.asarray(inferred.logs[0])

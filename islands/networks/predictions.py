"""The questions about each row of a table: predictions, likelihoods, and the values of its gaps."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.filled import Filled
from islands.networks.inference.inferred import Inferred
from islands.networks.labelled import Labelled
from islands.networks.posteriors import (
    LEVELS,
    best_guesses,
    chances_in,
    summarised,
    warn_unless_exact,
)
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import AskKeywords, PredictKeywords
from islands.settings.questions import AskSettings, PredictSettings
from islands.slow import pd
from islands.tables import Codes, Label, Table, gaps_in, with_gaps
from islands.tables.read.sources import Data


class Predictions(Labelled):
    @takes_settings("predict")
    def predict_proba(
        self, data: Data, target: Label, **settings: Unpack[PredictKeywords]
    ) -> "pd.DataFrame":
        """Compute, for each row of a table, the probability of each state of one variable.

        The other values in a row are its evidence. Missing values and absent columns count as
        unknown, and the target's own column is ignored.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        target : label
            The name of the variable to predict.
        **settings
            Keywords that control the reading of the table and the prediction. For example,
            `unknown="gap"` treats a label that is not one of its variable's states as missing, and
            `rule="bayes"` uses an ensemble's `BayesRule`. A value of None means unset.

        Returns
        -------
        DataFrame
            A row for each row of `data`, with the same index if that is a DataFrame, and a column
            for each state. Its `attrs["exact"]` is False if the probabilities had to be estimated
            by sampling.

        Raises
        ------
        InputError
            If the target is unknown or continuous, a label is unknown, or a row has probability 0.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> patients = pd.DataFrame({"smoke": ["yes", "no", None]})
        >>> islands.load("asia").predict_proba(patients, "lung").round(3)
             yes     no
        0  0.100  0.900
        1  0.010  0.990
        2  0.055  0.945
        """
        if self._variables[index := self._names.index(target, "target")].continuous:
            raise InputError(f"{target!r} is continuous, and has no states. See `predict_summary`.")
        asked = PredictSettings.check(settings)
        inferred = self._predict(self.blend.read(data, asked, [index]).codes, index, asked)
        chances = chances_in(inferred, "Data row {}")
        return _prediction(data, chances.T, self._variables[index].states, inferred)

    @takes_settings("predict")
    def predict_summary(
        self,
        data: Data,
        target: Label,
        levels: Iterable[float] = LEVELS,
        **settings: Unpack[PredictKeywords],
    ) -> "pd.DataFrame":
        """Compute, for each row of a table, the distribution of a number or of a scale of numbers.

        The other values in a row are its evidence, as in `predict_proba`.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        target : label
            The name of the variable to predict.
        levels : list of float, optional
            The probabilities at which to give quantiles: the values that the target stays below
            with those probabilities. By default they are 0.025, 0.25, 0.5, 0.75 and 0.975.
        **settings
            The keywords of `predict_proba`. A value of None means unset.

        Returns
        -------
        DataFrame
            A row for each row of `data`, with the columns "mean", "sd", and one such as "2.5%" for
            each level, all in the target's own units. Its `attrs["exact"]` is False if they had to
            be estimated by sampling.

        Raises
        ------
        InputError
            If the target is unknown or has no mean, a label is unknown, or a row has probability 0.
        """
        variable = self._variables[index := self._names.index(target, "target")]
        if not variable.has_mean:
            raise InputError(f"{target!r} is discrete, and has no mean. See `predict_proba`.")
        asked = PredictSettings.check(settings)
        inferred = self._predict(self.blend.read(data, asked, [index]).codes, index, asked)
        figures = summarised(variable, inferred, "Data row {}", levels)
        return _prediction(data, np.column_stack(list(figures.values())), figures, inferred)

    @takes_settings("predict")
    def predict(
        self, data: Data, target: Label, **settings: Unpack[PredictKeywords]
    ) -> "pd.Series[Any]":
        """Predict, for each row of a table, one variable's most probable state, or its mean.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        target : label
            The name of the variable to predict. Its own column, if there is one, is ignored.
        **settings
            The keywords of `predict_proba`. A value of None means unset.

        Returns
        -------
        Series
            For each row, the state to which `predict_proba` gives the highest probability. For a
            continuous target, it is the mean that `predict_summary` gives, and for an ordered scale
            of numbers the state nearest to that.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> patients = pd.DataFrame({"bronc": ["yes", "no"]})
        >>> islands.load("asia").predict(patients, "dysp").tolist()
        ['yes', 'no']
        """
        if (variable := self._variables[self._names.index(target, "target")]).continuous:
            return self.predict_summary(data, target, (), **settings)["mean"].rename(target)
        chances = self.predict_proba(data, target, **settings)
        states = chances.columns[best_guesses(variable, chances.to_numpy().T)]
        return pd.Series(states, chances.index, name=target)

    @takes_settings("predict")
    def log_likelihood(self, data: Data, **settings: Unpack[PredictKeywords]) -> float:
        """Compute the natural logarithm of the probability of all the rows of a table.

        A row with missing values contributes the probability of the values that it has. Continuous
        values contribute a density, per unit of their own, so the sum can be above 0.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        **settings
            The keywords of `predict_proba`. A value of None means unset.

        Returns
        -------
        float
            The sum over the rows. Higher is better, and it is minus infinity if a row is
            impossible.
        """
        return self.evaluate(data, **settings)["log_likelihood"]

    @takes_settings("predict")
    def evaluate(
        self, data: Data, target: Label | None = None, **settings: Unpack[PredictKeywords]
    ) -> dict[str, Any]:
        """Measure how well the model explains a table and, optionally, predicts one variable.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        target : label, optional
            A variable to predict from the rest of each row. Rows that lack it are left out of the
            two figures about prediction.
        **settings
            The keywords of `predict_proba`. A value of None means unset.

        Returns
        -------
        dict
            "rows" counts the rows that have a value of at least one variable. "log_likelihood" is
            as that method gives it, "log_likelihood_per_row" is its mean, and "exact" is False if
            it had to be estimated by sampling. "impossible_rows" counts the rows of probability 0.
            With a target, "accuracy" is the share of rows that are predicted correctly, and
            "information_reward" is Good's measure: the sum over the rows of 1 + log2(p), where p is
            the probability given to the true state. A continuous target has instead "rmse", the
            root of the mean squared error, and "mean_absolute_error". An ordered scale of numbers
            has all four.

        Raises
        ------
        InputError
            If a label is unknown, or the table has no usable value, or none of the target.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> figures = asia.evaluate(asia.sample(1000), "lung")
        >>> figures["rows"], figures["accuracy"] > 0.9
        (1000, True)
        """
        asked = PredictSettings.check(settings)
        table = self.blend.read(data, asked)
        table = table.recounted(table.counts * (~gaps_in(table.codes)).any(axis=0))
        if not table.row_count:
            raise InputError("The data has no cell that the network can use.")
        inferred = self.blend.likelihoods(table.codes, asked.seed)
        total = float(inferred.logs[0] @ table.mass)
        figures = {
            "rows": table.row_count,
            "log_likelihood": total,
            "log_likelihood_per_row": total / float(table.mass.sum()),
            "impossible_rows": int(table.counts[np.isinf(inferred.logs[0])].sum()),
            "exact": warn_unless_exact(inferred.exact, "The log-likelihood"),
        }
        return figures if target is None else figures | self._assess(table, target, asked)

    @takes_settings("ask")
    def fill(
        self, data: Data, draw: bool = False, **settings: Unpack[AskKeywords]
    ) -> "pd.DataFrame":
        """Fill the missing values of a table, each from the other values in its row.

        The variables are filled one after another, and each takes account of those before it, so
        that a filled row is always possible. A binned variable is filled with the name of a bin.
        A variable that was learned with `missing="state"` has its gaps as a state, and keeps them.

        Parameters
        ----------
        data : table
            The rows, in any form that `learn` takes. Columns are matched to variables by name.
        draw : bool, default False
            Whether to draw each value at random, with the probabilities that the model gives it.
            Otherwise it is what `predict` gives, whole if need be. Those are the best guesses, but
            they understate the spread, so draw if you will compute statistics from the table.
        **settings
            The keywords of `predict_proba`, except `rule`. A value of None means unset.

        Returns
        -------
        DataFrame
            A copy of the table, with all its rows and columns. Those columns that are variables of
            the model have no missing value. Its `attrs["exact"]` is False if any probability had to
            be estimated by sampling.

        Raises
        ------
        InputError
            If a label is unknown, or a row with a gap has probability 0.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> patients = pd.DataFrame({"bronc": ["yes", "no"], "dysp": [None, None]})
        >>> islands.load("asia").fill(patients)["dysp"].tolist()
        ['yes', 'no']
        """
        return Filled(self.blend, data, draw, AskSettings.check(settings)).frame()

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        if asked.rule == "bayes":
            raise InputError(
                f"There is no Bayesian rule for {self._variables[target].name!r} here. "
                "Learn an ensemble with `ensemble=` and `target=`, and use its ensemble.json."
            )
        self.blend.caution([target])
        return self.blend.infer(codes, target, asked.seed, True)

    def _assess(self, table: Table, target: Label, asked: PredictSettings) -> dict[str, Any]:
        table = table.having(index := self._names.index(target, "target"))
        if not table.row_count:
            raise InputError(f"The data has no value of {target!r} to compare predictions with.")
        truth, variable, figures = table.codes[index], self._variables[index], {}
        inferred = self._predict(with_gaps(table.codes, [index]), index, asked)
        warn_unless_exact(inferred.exact, "The prediction")
        if variable.has_mean:
            errors = summarised(variable, inferred, "A row", ())["mean"] - variable.as_numbers(
                truth
            )
            figures["rmse"] = np.average(errors**2, weights=table.mass) ** 0.5
            figures["mean_absolute_error"] = np.average(abs(errors), weights=table.mass)
        if variable.states:
            chances, truth = chances_in(inferred, "A row"), truth.astype(int)
            figures["accuracy"] = np.average(
                best_guesses(variable, chances) == truth, weights=table.mass
            )
            with np.errstate(divide="ignore"):
                rewards = 1 + np.log2(chances[truth, np.arange(len(truth))])
            figures["information_reward"] = rewards @ table.mass
        return {name: float(figure) for name, figure in figures.items()}


def _prediction(
    data: Data, values: Codes, columns: Iterable[Label], inferred: Inferred
) -> "pd.DataFrame":
    index = data.index if isinstance(data, pd.DataFrame) else None
    frame = pd.DataFrame(values, index=index, columns=list(columns))
    frame.attrs["exact"] = warn_unless_exact(inferred.exact, "The prediction")
    return frame

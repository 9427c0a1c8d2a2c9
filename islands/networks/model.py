"""The questions that a network and an ensemble both answer, in the user's labels."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.cautions import HIDDEN_CAUSES, CausalGraph, cautions
from islands.networks.distribution import Codes
from islands.networks.formats import native
from islands.networks.formats.extensions import format_of
from islands.networks.inferred import Inferred
from islands.networks.posteriors import (
    LEVELS,
    Posterior,
    chances_in,
    posterior_of,
    summarised,
    warn_unless_exact,
)
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import PredictKeywords
from islands.settings.questions import (
    AskSettings,
    IntervalSettings,
    PredictSettings,
    SampleSettings,
)
from islands.storage.folder import split_file
from islands.tables.columns import Column, Label, Names
from islands.tables.limits import MAX_CELLS, check_limit
from islands.tables.notices import log_notices
from islands.tables.reading import read_for
from islands.tables.sources import Data
from islands.tables.table import Table
from islands.tables.variable import Variable, gap_for, gaps_in, put, unobserved

if TYPE_CHECKING:
    import pandas as pd

Evidence = Mapping[Any, Any]

logger = logging.getLogger(__name__)


class Model(ABC):
    """The base class of `Network` and `Ensemble`, with the calls that both answer."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._variables = tuple(variables)
        self._names = Names(self.variables, "The network has no variable")
        # After `do`: the variables that are forced, and the graphs as they were before.
        self._forced: tuple[list[int], list[CausalGraph]] | None = None

    @property
    def variables(self) -> list[Label]:
        """The names of the variables, as a list."""
        return [variable.name for variable in self._variables]

    @property
    def states(self) -> dict[Label, list[Label]]:
        """A dict from each variable to the list of its states. A continuous one has none."""
        return {variable.name: list(variable.states) for variable in self._variables}

    @property
    def continuous(self) -> list[Label]:
        """The names of the continuous variables, which take numbers instead of states."""
        return [variable.name for variable in self._variables if variable.continuous]

    @property
    def cuts(self) -> dict[Label, list[float]]:
        """A dict from each binned variable to the ascending numbers that separate its bins.

        A binned variable is a numeric column that was cut into ranges. A number that equals a cut
        belongs to the lower bin.
        """
        return {variable.name: list(variable.cuts) for variable in self._variables if variable.cuts}

    def query(
        self, target: Label, evidence: Evidence | None = None, *, level: float = 0.9, seed: int = 0
    ) -> Posterior:
        """Compute the distribution of one variable, given what is known of others.

        The answer is exact unless that would be too costly. It is then estimated by random
        sampling, and a warning is logged.

        Parameters
        ----------
        target : label
            The name of the variable to ask about.
        evidence : dict or Series, optional
            The observed state of each known variable, by name. A continuous variable takes a
            number, and a binned one may.
        level : float, default 0.9
            For the `bootstrap` of a result, the share of samples in which the answer's `intervals`
            are meant to hold the truth.
        seed : int, default 0
            The seed of the random numbers, which matters only if the answer has to be sampled.

        Returns
        -------
        Posterior
            A dict from each state of `target` to its probability. For a continuous target it is a
            `ContinuousPosterior`, with the mean, the standard deviation and quantiles.

        Raises
        ------
        InputError
            If a variable or state is unknown, or the evidence has probability 0.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> round(asia.query("lung")["yes"], 3)
        0.055
        >>> round(asia.query("lung", {"smoke": "yes", "xray": "yes"})["yes"], 3)
        0.646
        """
        [posterior] = self.marginals([target], evidence, level=level, seed=seed).values()
        return posterior

    def marginals(
        self,
        targets: Iterable[Label] | None = None,
        evidence: Evidence | None = None,
        *,
        level: float = 0.9,
        seed: int = 0,
    ) -> dict[Label, Posterior]:
        """Answer `query` for several variables, each on its own, with the same evidence.

        Parameters
        ----------
        targets : list, optional
            The names of the variables to ask about. The default is all of them.
        evidence : dict or Series, optional
            The observed state of each known variable, by name. A continuous variable takes a
            number, and a binned one may.
        level : float, default 0.9
            For the `bootstrap` of a result, the share of samples in which the answer's `intervals`
            are meant to hold the truth.
        seed : int, default 0
            The seed of the random numbers, which matters only if the answer has to be sampled.

        Returns
        -------
        dict
            The `Posterior` of each target, by name.

        Raises
        ------
        InputError
            If a variable or state is unknown, or the evidence has probability 0.
        """
        codes = self._encode({} if evidence is None else evidence, "the evidence")
        asked = IntervalSettings.check({"level": level, "seed": seed})
        targets = [targets] if isinstance(targets, str) else targets
        names = self.variables if targets is None else targets
        self._caution(indices := [self._names.index(name, "the query") for name in names])
        return {self._variables[i].name: self._posterior(codes, i, asked) for i in indices}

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
        inferred = self._predict(self._read(data, asked, [index]).codes, index, asked)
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
        """Compute, for each row of a table, the distribution of one continuous variable.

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
            If the target is unknown or discrete, a label is unknown, or a row has probability 0.
        """
        if not self._variables[index := self._names.index(target, "target")].continuous:
            raise InputError(f"{target!r} is discrete, and has no mean. See `predict_proba`.")
        asked = PredictSettings.check(settings)
        inferred = self._predict(self._read(data, asked, [index]).codes, index, asked)
        figures = summarised(self._variables[index], inferred, "Data row {}", levels)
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
            continuous target, it is the mean that `predict_summary` gives.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> patients = pd.DataFrame({"bronc": ["yes", "no"]})
        >>> islands.load("asia").predict(patients, "dysp").tolist()
        ['yes', 'no']
        """
        if self._variables[self._names.index(target, "target")].continuous:
            return self.predict_summary(data, target, (), **settings)["mean"].rename(target)
        return self.predict_proba(data, target, **settings).idxmax(axis=1).rename(target)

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
            root of the mean squared error, and "mean_absolute_error".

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
        table = self._read(data, asked)
        table = table.recounted(table.counts * (~gaps_in(table.codes)).any(axis=0))
        if not table.row_count:
            raise InputError("The data has no cell that the network can use.")
        inferred = self._infer(table.codes, None, asked.seed)
        total = float(inferred.logs[0] @ table.mass)
        figures = {
            "rows": table.row_count,
            "log_likelihood": total,
            "log_likelihood_per_row": total / float(table.mass.sum()),
            "impossible_rows": int(table.counts[np.isinf(inferred.logs[0])].sum()),
            "exact": warn_unless_exact(inferred, "The log-likelihood"),
        }
        return figures if target is None else figures | self._assess(table, target, asked)

    def sample(self, rows: int, seed: int = 0) -> "pd.DataFrame":
        """Draw independent random rows, with the probabilities that the model gives them.

        Parameters
        ----------
        rows : int
            The number of rows to draw, at least 1.
        seed : int, default 0
            The seed of the random numbers. The same seed gives the same rows.

        Returns
        -------
        DataFrame
            A table with a column for each variable: categorical, or of floats if it is continuous.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").sample(100, seed=1).shape
        (100, 8)
        """
        import pandas as pd

        asked = SampleSettings.check({"rows": rows, "seed": seed})
        cells = asked.rows * len(self._variables)
        check_limit(cells, MAX_CELLS, "cells", "That sample", "Draw it in parts, with other seeds.")
        self._caution(range(len(self._variables)))
        codes = self._sample(asked.rows, np.random.default_rng(asked.seed))
        return pd.DataFrame(
            {
                variable.name: column
                if variable.continuous
                else pd.Categorical.from_codes(
                    column.astype(np.int32), pd.Index(list[Any](variable.states))
                )
                for variable, column in zip(self._variables, codes, strict=True)
            }
        )

    def do(self, interventions: Evidence) -> Self:
        """Make a copy of the model in which some variables are forced into given states.

        Observing a variable tells you something about its causes, but forcing it does not, so each
        forced variable loses the arcs from its parents. The copy shows the effect of an action only
        if the arcs point from cause to effect, and no common cause is hidden. Its answers log a
        warning if no path leads to their target, or they hang on a direction that learning left
        open. `effect` gives the range over those directions.

        Parameters
        ----------
        interventions : dict
            The state or, if it is continuous or binned, the number to force on each variable.

        Returns
        -------
        Network or Ensemble
            A new model of the same kind. An ensemble's copy has no `dendrogram` and no `rule`.

        Examples
        --------
        Seeing an abnormal X-ray makes lung cancer likelier, but forcing one does not.

        >>> import islands
        >>> asia = islands.load("asia")
        >>> round(asia.query("lung", {"xray": "yes"})["yes"], 3)
        0.489
        >>> round(asia.do({"xray": "yes"}).query("lung")["yes"], 3)
        0.055
        """
        codes = self._encode(interventions, "the intervention")[:, 0]
        forced = np.flatnonzero(~gaps_in(codes)).tolist()
        copy = self._intervened({i: codes[i] for i in forced})
        earlier, graphs = self._forced or ([], [])
        if forced or earlier:
            copy._forced = [*earlier, *forced], graphs or self._causal_graphs()
        if forced:
            logger.info("%s", HIDDEN_CAUSES)
        return copy

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, replacing any file of that name.

        Parameters
        ----------
        path : path or URI
            The file, whose extension chooses the format. Only `.json` keeps everything, and only it
            can hold an ensemble. `.bif`, `.xmlbif` and `.net` keep a discrete network for
            other tools. `.dot` and `.graphml` keep only the graph, and `load` cannot read them.

        Raises
        ------
        InputError
            If the extension is unknown, or its format cannot hold this model.
        SaveError
            If the file cannot be written.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> asia.save("asia.json")
        >>> islands.load("asia.json") == asia
        True
        """
        folder, name = split_file(path)
        folder.write(name, self._text_for(Path(name)).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._content() == other._content()

    @abstractmethod
    def _content(self) -> object:
        """What two equal models share. That is not where they came from."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Describe the model in plain values, as `save` writes them to a `.json` file."""

    @abstractmethod
    def _infer(
        self, codes: Codes, target: int | None, seed: int, relative: bool = False
    ) -> Inferred: ...

    @abstractmethod
    def _sample(self, rows: int, rng: np.random.Generator) -> Codes: ...

    @abstractmethod
    def _intervened(self, forced: dict[int, float]) -> Self: ...

    @abstractmethod
    def _causal_graphs(self) -> list[CausalGraph]: ...

    def _caution(self, targets: Iterable[int]) -> None:
        if self._forced:
            causes, graphs = self._forced
            for text in cautions(graphs, self.variables, causes, set(targets)):
                logger.warning("%s", text)

    def _posterior(self, codes: Codes, target: int, asked: IntervalSettings) -> Posterior:
        return posterior_of(self._variables[target], self._infer(codes, target, asked.seed, True))

    def _text_for(self, path: Path) -> str:
        if not native.is_native(path):
            format_of(path)  # raises for an unknown extension, which is the error to report first
            raise InputError(
                "Only JSON holds an ensemble. Convert one network: a result's network.json, "
                "or one of `ensemble.members`."
            )
        return native.write(self.to_dict())

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        if asked.rule == "bayes":
            raise InputError(
                f"There is no Bayesian rule for {self._variables[target].name!r} here. "
                "Learn an ensemble with `ensemble=` and `target=`, and use its ensemble.json."
            )
        self._caution([target])
        return self._infer(codes, target, asked.seed, True)

    def _assess(self, table: Table, target: Label, asked: PredictSettings) -> dict[str, Any]:
        index = self._names.index(target, "target")
        table = table.recounted(table.counts * ~gaps_in(table.codes[index]))
        if not table.row_count:
            raise InputError(f"The data has no value of {target!r} to compare predictions with.")
        truth, codes = table.codes[index], table.codes.copy()
        codes[index] = gap_for(codes)
        inferred = self._predict(codes, index, asked)
        warn_unless_exact(inferred, "The prediction")
        if inferred.mixture:
            errors = summarised(self._variables[index], inferred, "A row", ())["mean"] - truth
            return {
                "rmse": float(np.average(errors**2, weights=table.mass) ** 0.5),
                "mean_absolute_error": float(np.average(abs(errors), weights=table.mass)),
            }
        chances, truth = chances_in(inferred, "A row"), truth.astype(int)
        with np.errstate(divide="ignore"):
            rewards = 1 + np.log2(chances[truth, np.arange(len(truth))])
        return {
            "accuracy": float(np.average(chances.argmax(axis=0) == truth, weights=table.mass)),
            "information_reward": float(rewards @ table.mass),
        }

    def _read(self, data: Data, asked: AskSettings, ignored: Iterable[int] = ()) -> Table:
        return log_notices(read_for(self._variables, data, asked, asked.unknown == "gap", ignored))

    def _encode(self, evidence: Evidence, where: str) -> Codes:
        """As one row."""
        codes = unobserved(self._variables, 1)
        for name, value in evidence.items():
            index = self._names.index(name, where)
            put(codes, index, self._variables[index].encode(Column.of(name, [value])))
            if gaps_in(codes[index]):
                raise InputError(
                    f"In {where}, {name!r} has a gap for a value. Give a value, or omit it."
                )
        return codes


def _prediction(
    data: Data, values: Codes, columns: Iterable[Label], inferred: Inferred
) -> "pd.DataFrame":
    import pandas as pd

    index = data.index if isinstance(data, pd.DataFrame) else None
    frame = pd.DataFrame(values, index=index, columns=list(columns))
    frame.attrs["exact"] = warn_unless_exact(inferred, "The prediction")
    return frame

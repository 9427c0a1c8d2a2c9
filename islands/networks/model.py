"""The questions that a network and an ensemble both answer, in the user's labels."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from islands.errors import InputError
from islands.networks.distribution import Codes, Floats, log_sum
from islands.networks.formats import native
from islands.networks.formats.extensions import format_of
from islands.networks.inference import Inferred
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import PredictKeywords
from islands.settings.questions import AskSettings, DrawSettings, PredictSettings, SampleSettings
from islands.storage.folder import split_file
from islands.tables.columns import Column, Label, Names
from islands.tables.limits import MAX_CELLS, check_limit
from islands.tables.notices import log_notices
from islands.tables.reading import read_for
from islands.tables.sources import Data
from islands.tables.table import Table
from islands.tables.variable import GAP, Variable

if TYPE_CHECKING:
    import pandas as pd

Evidence = Mapping[Any, Any]

logger = logging.getLogger(__name__)


class Posterior(dict[Label, float]):
    """The probability of each state of one variable, given the evidence of a query.

    It is a dict from state to probability, in the order of the variable's states. The probabilities
    sum to 1.

    Attributes
    ----------
    exact : bool
        True if the probabilities were computed exactly. False if that would have been too costly,
        so that they were estimated by random sampling.
    """

    exact = True


class Model(ABC):
    """The base class of `Network` and `Ensemble`, with the calls that both answer."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._variables = tuple(variables)
        self._names = Names(self.variables, "The network has no variable")

    @property
    def variables(self) -> list[Label]:
        """The names of the variables, as a list."""
        return [variable.name for variable in self._variables]

    @property
    def states(self) -> dict[Label, list[Label]]:
        """A dict from each variable to the list of its states, the values that it can take."""
        return {variable.name: list(variable.states) for variable in self._variables}

    @property
    def cuts(self) -> dict[Label, list[float]]:
        """A dict from each binned variable to the ascending numbers that separate its bins.

        A binned variable is a numeric column that was cut into ranges. A number that equals a cut
        belongs to the lower bin.
        """
        return {variable.name: list(variable.cuts) for variable in self._variables if variable.cuts}

    def query(self, target: Label, evidence: Evidence | None = None, *, seed: int = 0) -> Posterior:
        """Compute the probability of each state of one variable, given what is known of others.

        The answer is exact unless that would be too costly. It is then estimated by random
        sampling, and a warning is logged.

        Parameters
        ----------
        target : label
            The name of the variable to ask about.
        evidence : dict or Series, optional
            The observed state of each known variable, by name. A binned variable may be given a
            number.
        seed : int, default 0
            The seed of the random numbers, which matters only if the answer has to be sampled.

        Returns
        -------
        Posterior
            A dict from each state of `target` to its probability.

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
        [posterior] = self.marginals([target], evidence, seed=seed).values()
        return posterior

    def marginals(
        self,
        targets: Iterable[Label] | None = None,
        evidence: Evidence | None = None,
        *,
        seed: int = 0,
    ) -> dict[Label, Posterior]:
        """Answer `query` for several variables, each on its own, with the same evidence.

        Parameters
        ----------
        targets : list, optional
            The names of the variables to ask about. The default is all of them.
        evidence : dict or Series, optional
            The observed state of each known variable, by name. A binned variable may be given a
            number.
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
        codes = np.full((len(self._variables), 1), GAP, np.uint16)
        for index, state in self._encode(
            {} if evidence is None else evidence, "the evidence"
        ).items():
            codes[index] = state
        seed, posteriors = DrawSettings.check({"seed": seed}).seed, {}
        targets = [targets] if isinstance(targets, str) else targets
        for target in self.variables if targets is None else targets:
            index = self._names.index(target, "the query")
            variable, inferred = self._variables[index], self._infer(codes, index, seed, True)
            chances = _normalised(inferred, "The evidence")[:, 0].tolist()
            posteriors[variable.name] = posterior = Posterior(
                zip(variable.states, chances, strict=True)
            )
            posterior.exact = _warn_unless_exact(inferred, f"The posterior of {variable.name!r}")
        return posteriors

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
            If the target or a label is unknown, or a row has probability 0.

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
        import pandas as pd

        index, asked = self._names.index(target, "target"), PredictSettings.check(settings)
        inferred = self._predict(self._read(data, asked, [index]).codes, index, asked)
        frame = pd.DataFrame(
            _normalised(inferred, "Data row {}").T,
            index=data.index if isinstance(data, pd.DataFrame) else None,
            columns=list(self._variables[index].states),
        )
        frame.attrs["exact"] = _warn_unless_exact(inferred, "The prediction")
        return frame

    @takes_settings("predict")
    def predict(
        self, data: Data, target: Label, **settings: Unpack[PredictKeywords]
    ) -> "pd.Series[Any]":
        """Predict, for each row of a table, the most probable state of one variable.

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
            For each row, the state to which `predict_proba` gives the highest probability.

        Examples
        --------
        >>> import islands
        >>> import pandas as pd
        >>> patients = pd.DataFrame({"bronc": ["yes", "no"]})
        >>> islands.load("asia").predict(patients, "dysp").tolist()
        ['yes', 'no']
        """
        return self.predict_proba(data, target, **settings).idxmax(axis=1).rename(target)

    @takes_settings("predict")
    def log_likelihood(self, data: Data, **settings: Unpack[PredictKeywords]) -> float:
        """Compute the natural logarithm of the probability of all the rows of a table.

        A row with missing values contributes the probability of the values that it has.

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
            the probability given to the true state.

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
        table = table.recounted(table.counts * (table.codes != GAP).any(axis=0))
        if not table.row_count:
            raise InputError("The data has no cell that the network can use.")
        inferred = self._infer(table.codes, None, asked.seed)
        total = float(inferred.logs[0] @ table.counts)
        figures = {
            "rows": table.row_count,
            "log_likelihood": total,
            "log_likelihood_per_row": total / table.row_count,
            "impossible_rows": int(table.counts[np.isinf(inferred.logs[0])].sum()),
            "exact": _warn_unless_exact(inferred, "The log-likelihood"),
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
            A table with a categorical column for each variable.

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
        codes = self._sample(asked.rows, np.random.default_rng(asked.seed))
        return pd.DataFrame(
            {
                variable.name: pd.Categorical.from_codes(
                    column, pd.Index(list[Any](variable.states))
                )
                for variable, column in zip(self._variables, codes, strict=True)
            }
        )

    def do(self, interventions: Evidence) -> Self:
        """Make a copy of the model in which some variables are forced into given states.

        Observing a variable tells you something about its causes, but forcing it does not, so each
        forced variable loses the arcs from its parents. The copy shows the effect of an action only
        if the arcs point from cause to effect, which learning alone does not guarantee.

        Parameters
        ----------
        interventions : dict
            The state to force on each variable, by name. A binned variable may be given a number.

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
        return self._intervened(self._encode(interventions, "the intervention"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, replacing any file of that name.

        Parameters
        ----------
        path : path or URI
            The file, whose extension chooses the format. Only `.json` keeps everything, and only it
            can hold an ensemble. `.bif`, `.xmlbif` and `.net` keep the arcs and probabilities for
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
        return isinstance(other, Model) and self.to_dict() == other.to_dict()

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
    def _intervened(self, states: dict[int, int]) -> Self: ...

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
        return self._infer(codes, target, asked.seed, True)

    def _assess(self, table: Table, target: Label, asked: PredictSettings) -> dict[str, Any]:
        index = self._names.index(target, "target")
        table = table.recounted(table.counts * (table.codes[index] != GAP))
        if not table.row_count:
            raise InputError(f"The data has no value of {target!r} to compare predictions with.")
        truth, codes = table.codes[index], table.codes.copy()
        codes[index] = GAP
        inferred = self._predict(codes, index, asked)
        _warn_unless_exact(inferred, "The prediction")
        chances = _normalised(inferred, "A row")
        with np.errstate(divide="ignore"):
            rewards = 1 + np.log2(chances[truth, np.arange(len(truth))])
        return {
            "accuracy": float(np.average(chances.argmax(axis=0) == truth, weights=table.counts)),
            "information_reward": float(rewards @ table.counts),
        }

    def _read(self, data: Data, asked: AskSettings, ignored: Iterable[int] = ()) -> Table:
        return log_notices(read_for(self._variables, data, asked, asked.unknown == "gap", ignored))

    def _encode(self, evidence: Evidence, where: str) -> dict[int, int]:
        states = {}
        for name, value in evidence.items():
            index = self._names.index(name, where)
            [state] = self._variables[index].encode(Column.of(name, [value])).tolist()
            if state == GAP:
                raise InputError(
                    f"In {where}, {name!r} has a gap for a value. Give a state, or omit it."
                )
            states[index] = state
        return states


def _normalised(inferred: Inferred, what: str) -> Floats:
    totals = log_sum(inferred.logs)
    for row in np.flatnonzero(np.isinf(totals))[:1]:
        verdict = "impossible" if inferred.exact else "impossible, or too unlikely to sample"
        raise InputError(
            f"{what.format(row + 1)} is {verdict}: the network gives it probability 0."
        )
    return np.exp(inferred.logs - totals)


def _warn_unless_exact(inferred: Inferred, what: str) -> bool:
    if not inferred.exact:
        logger.warning("%s is approximate: exact inference is too wide, so it was sampled.", what)
    return inferred.exact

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
from islands.storage.folder import write_file
from islands.tables.columns import Column, Label, Names
from islands.tables.limits import MAX_CELLS, check_limit
from islands.tables.reading import log_notes, read_for
from islands.tables.sources import Data
from islands.tables.table import Table
from islands.tables.variable import GAP, Variable

if TYPE_CHECKING:
    import pandas as pd

Evidence = Mapping[Any, Any]

logger = logging.getLogger(__name__)


class Posterior(dict[Label, float]):
    """Each state's probability. `exact` is False if it was estimated by sampling."""

    exact = True


class Model(ABC):
    def __init__(self, variables: Sequence[Variable]) -> None:
        self._variables = tuple(variables)
        self._names = Names(self.variables, "The network has no variable")

    @property
    def variables(self) -> list[Label]:
        return [variable.name for variable in self._variables]

    @property
    def states(self) -> dict[Label, list[Label]]:
        return {variable.name: list(variable.states) for variable in self._variables}

    @property
    def cuts(self) -> dict[Label, list[float]]:
        """For each binned variable, the upper bound of every bin but the last."""
        return {variable.name: list(variable.cuts) for variable in self._variables if variable.cuts}

    def query(self, target: Label, evidence: Evidence | None = None, *, seed: int = 0) -> Posterior:
        """The posterior of `target`. Evidence on a binned variable may be a number."""
        [posterior] = self.marginals([target], evidence, seed=seed).values()
        return posterior

    def marginals(
        self,
        targets: Iterable[Label] | None = None,
        evidence: Evidence | None = None,
        *,
        seed: int = 0,
    ) -> dict[Label, Posterior]:
        """The posterior of each target; by default, of every variable."""
        codes = np.full((len(self._variables), 1), GAP, np.uint16)
        for index, state in self._encode(evidence or {}, "the evidence").items():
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
        """The target's posterior, a column per state, given whatever else each row has.

        `attrs["exact"]` is False if sampling was needed.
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
        """The likeliest state of the target in each row. Its own column is never looked at."""
        return self.predict_proba(data, target, **settings).idxmax(axis=1).rename(target)

    @takes_settings("predict")
    def log_likelihood(self, data: Data, **settings: Unpack[PredictKeywords]) -> float:
        """Of all rows together, in natural logs. Gaps are summed out."""
        return self.evaluate(data, **settings)["log_likelihood"]

    @takes_settings("predict")
    def evaluate(
        self, data: Data, target: Label | None = None, **settings: Unpack[PredictKeywords]
    ) -> dict[str, Any]:
        """The log-likelihood; with a target, also the accuracy and Good's information reward."""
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
        """Independent rows, as categorical columns."""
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
        """The model in which these variables are set from outside, and so lose their parents."""
        return self._intervened(self._encode(interventions, "the intervention"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """In the format that the extension names: json, bif, xmlbif, net, dot or graphml."""
        write_file(path, self._text_for(Path(path)).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_dict() == other.to_dict()

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The content of the native file."""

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
            format_of(path)  # an extension that we do not know is the first thing to mend
            raise InputError(
                "Only JSON holds an ensemble. Convert one network: a result's network.json, "
                "or one of `ensemble.members`."
            )
        return native.write(self.to_dict())

    def _predict(self, codes: Codes, target: int, asked: PredictSettings) -> Inferred:
        if asked.rule == "bayes":
            raise InputError(
                f"There is no Bayesian rule for {self._variables[target].name!r} here. "
                "Learn an ensemble with --ensemble K --target NAME, and use its ensemble.json."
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
        return log_notes(read_for(self._variables, data, asked, asked.unknown == "gap", ignored))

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

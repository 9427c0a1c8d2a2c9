"""What a network and an ensemble both do: answer, draw rows, be intervened on, and be saved."""

import os
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from islands.errors import InputError, logger
from islands.networks.cautions import HIDDEN_CAUSES
from islands.networks.evidence import Evidence
from islands.networks.formats import native
from islands.networks.formats.extensions import format_of, kind_of
from islands.networks.predictions import Predictions
from islands.networks.queries import Queries
from islands.settings.questions import SampleSettings
from islands.slow import pd
from islands.storage.folder import split_file
from islands.storage.outputs import write_output
from islands.tables import Label, gaps_in
from islands.tables.limits import MAX_CELLS, check_limit


class Model(Queries, Predictions, ABC):
    """The base class of `Network` and `Ensemble`, with the calls that both answer."""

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
        asked = SampleSettings.check({"rows": rows, "seed": seed})
        cells = asked.rows * len(self._variables)
        check_limit(cells, MAX_CELLS, "cells", "That sample", "Draw it in parts, with other seeds.")
        self.blend.caution(range(len(self._variables)))
        codes = self.blend.sample(asked.rows, np.random.default_rng(asked.seed))
        columns: dict[Label, Any] = dict(zip(self.variables, codes, strict=True))
        for variable, cells in zip(self._variables, codes, strict=True):
            if variable.states:
                labels = pd.Index(list[Any](variable.states))
                columns[variable.name] = pd.Categorical.from_codes(cells.astype(int), labels)
            elif variable.time and variable.shape:
                columns[variable.name] = variable.decode(cells)
        return pd.DataFrame(columns)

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
        codes = self.blend.encode(interventions, "the intervention")[:, 0]
        forced = np.flatnonzero(~gaps_in(codes)).tolist()
        copy = self._intervened({i: codes[i] for i in forced})
        if forced or self.blend.forced:
            graphs = [member.causal_graph for member in self.blend.members]
            earlier, graphs = self.blend.forced or ([], graphs)
            copy.blend = replace(copy.blend, forced=([*earlier, *forced], graphs))
        if forced:
            logger.info("%s", HIDDEN_CAUSES)
        return copy

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file, replacing any earlier one in the same format.

        Parameters
        ----------
        path : path or URI
            The file, whose extension chooses the format. Only `.json` keeps everything, and only it
            can hold an ensemble. `.bif`, `.xmlbif`, `.net` and `.xdsl` hold tables for other tools,
            so they get any numbers cut into ranges.
            `.dot`, `.graphml`, `.csv`, `.matrix.csv`, `.model.txt` and `.tetrad.txt`
            keep only the graph, so `compare` and `fit` take them, but `load` does not.

        Raises
        ------
        InputError
            If the extension is unknown, its format cannot hold this model, or the file exists and
            holds something else, such as a table.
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
        name = Path(split_file(path)[1])
        write_output(path, self._text_for(name).encode(), kind_of(name))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._content() == other._content()

    @abstractmethod
    def _content(self) -> object:
        """What two equal models share. That is not where they came from."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Describe the model in plain values, as `save` writes them to a `.json` file."""

    @abstractmethod
    def _intervened(self, forced: dict[int, float]) -> Self: ...

    def _text_for(self, path: Path) -> str:
        if not native.is_native(path):
            format_of(path)  # raises for an unknown extension, which is the error to report first
            raise InputError(
                "Only JSON holds an ensemble. Convert one network: a result's network.json, "
                "or one of `ensemble.members`."
            )
        return native.write(self.to_dict())

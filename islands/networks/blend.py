"""What every question rests on: a mixture of distributions, asked by index and in codes.

A network is a blend of one. In an ensemble, a member may have a hidden cluster besides.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.errors import InputError, logger
from islands.networks import inference
from islands.networks.cautions import CausalGraph, cautions
from islands.networks.distribution import Distribution
from islands.networks.evidence import (
    SENSOR,
    Evidence,
    is_vague,
    sensor_for,
    spelled_out,
    warn_if_far,
)
from islands.networks.inference.inferred import Inferred
from islands.networks.origin import Origin
from islands.settings.questions import AskSettings
from islands.tables import Codes, Column, Names, Table, Variable, gaps_in, unobserved, with_gaps
from islands.tables.lags import lagged_name
from islands.tables.matching import read_for
from islands.tables.notices import log_notices
from islands.tables.read.sources import Data
from islands.tables.variable import gap_for, put


@dataclass(frozen=True, eq=False)
class Blend:
    variables: Sequence[Variable]
    members: Sequence[Distribution]
    weights: Sequence[float] | None = None  # equal unless set
    target: int | None = None  # about which members count by their weights alone
    forced: tuple[list[int], list[CausalGraph]] | None = None  # by `do`, and the graphs before it
    origin: Origin | None = None  # if it was fitted with resamples

    @cached_property
    def names(self) -> Names:
        names = [variable.name for variable in self.variables]
        hints = {str(a): f"It stands for {v.name!r}." for v in self.variables for a in v.aliases}
        lags = max(variable.lag for variable in self.variables)
        deeper = (
            lagged_name(v.series, lags + k) for v in self.variables if v.lag for k in (1, 2, 3)
        )
        hints |= dict.fromkeys(deeper, f"Its deepest lag is {lags}. Learn with more `lags=`.")
        return Names(names, "The network has no variable", hints=hints)

    def infer(
        self, codes: Codes, target: int | None, seed: int, relative: bool = False
    ) -> Inferred:
        """As `inference.infer`."""
        relative = relative and self.ignores_evidence(target)
        answers = [inference.infer(*each, target, seed, relative) for each in self.each(codes)]
        return self.averaged(answers, target)

    def likelihoods(self, codes: Codes, seed: int) -> Inferred:
        """Of each row. In a dynamic network, that is of its present, given all the rest."""
        whole = self.infer(codes, None, seed)
        if not any(variable.lag for variable in self.variables):
            return whole
        present = [index for index, variable in enumerate(self.variables) if not variable.role]
        rest = self.infer(with_gaps(codes, present), None, seed)
        return Inferred(whole.logs - rest.logs, whole.exact and rest.exact)

    def each(self, codes: Codes) -> Iterator[tuple[Distribution, Codes]]:
        """Each member, with the rows as it takes them: with a gap for a cluster that they lack."""
        for member in self.members:
            hidden = member.latent if len(codes) < len(member.variables) else []
            yield member, np.insert(codes, hidden, gap_for(codes), axis=0) if hidden else codes

    def ignores_evidence(self, target: int | None) -> bool:
        """Otherwise a member counts for more where it finds the evidence more probable."""
        return len(self.members) == 1 or (target is not None and target == self.target)

    def averaged(self, answers: Sequence[Inferred], target: int | None) -> Inferred:
        if len(answers) == 1:
            return answers[0]
        if self.ignores_evidence(target):
            answers = [answer.given_evidence() for answer in answers]
        return Inferred.averaged(answers, self.weights)

    def sample(self, rows: int, rng: np.random.Generator) -> Codes:
        codes, count = unobserved(self.variables, rows), len(self.members)
        source = rng.choice(count, rows, p=self.weights) if count > 1 else np.zeros(rows)
        for index, member in enumerate(self.members):
            drawn = member.sample(int((source == index).sum()), rng)
            codes[:, source == index] = drawn[: len(codes)]
        return codes

    def encode(self, evidence: Evidence, where: str) -> Codes:
        """As one row."""
        codes = unobserved(self.variables, 1)
        for name, value in spelled_out(self.variables, evidence).items():
            index = self.names.index(name, where)
            if is_vague(self.variables[index], value):
                raise InputError(f"In {where}, {name!r} needs one value; got {value!r}.")
            put(codes, index, self.variables[index].encode(Column.of(name, [value])))
            if gaps_in(codes[index]):
                raise InputError(
                    f"In {where}, {name!r} has a gap for a value. Give one, or omit it."
                )
        warn_if_far(self.variables, codes, f"In {where},")
        return codes

    def given(self, evidence: Evidence | None) -> tuple[Self, Codes]:
        """The blend and the row that stand for the evidence, with a sensor for each vague part."""
        exact, sensors = {}, dict[int, Any]()
        for name, value in spelled_out(
            self.variables, {} if evidence is None else evidence
        ).items():
            variable = self.variables[index := self.names.index(name, "the evidence")]
            if is_vague(variable, value):
                sensors[index] = sensor_for(variable, value)
            else:
                exact[name] = value
        codes = self.encode(exact, "the evidence")
        members = [member.with_children(SENSOR, sensors) for member in self.members]
        holding = np.ones((len(sensors), 1), codes.dtype)
        return replace(self, members=members), np.vstack([codes, holding])

    def read(self, data: Data, asked: AskSettings, ignored: Iterable[int] = ()) -> Table:
        table = log_notices(read_for(self.variables, data, asked, ignored).table)
        warn_if_far(self.variables, table.codes, "In some rows,")
        return table

    def caution(self, targets: Iterable[int]) -> None:
        """Warn of what an answer about these variables hangs on, if any variable is forced."""
        if self.forced:
            (causes, graphs), names = self.forced, [variable.name for variable in self.variables]
            for text in cautions(graphs, names, causes, set(targets)):
                logger.warning("%s", text)

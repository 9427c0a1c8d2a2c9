"""Learn Bayesian networks from tables with an island-model evolutionary search.

Start with `learn`, which takes a table and returns a `Result`. The result's `network` answers
questions about probabilities. The names in `__all__` are the public API. They are imported on first
use, so that a worker process on a cluster starts quickly.

Terms
-----
variable, state
    A variable is a column of the table, and its states are the values that it can take. A numeric
    column with many values is continuous, and has none, unless it is cut into ranges, called bins.
gap
    A cell whose value is missing.
arc, parent, child
    An arc is an arrow from one variable, the parent, to another, the child. It stands for a
    statistical dependence, which need not be a cause.
DAG
    A directed acyclic graph: a set of arcs in which no path leads back to where it began.
Bayesian network
    A DAG, together with the probabilities of each variable's states for every combination of its
    parents' states.
score
    A number that rewards a DAG for fitting the table and penalises it for complexity. Scores are in
    natural logarithms, and higher is better.
equivalence class, CPDAG
    DAGs that imply the same independences form an equivalence class, and no table of observations
    can tell them apart. A CPDAG (completed partially directed acyclic graph) describes a class: an
    arc keeps its direction only if every DAG of the class agrees on it.
island, generation
    An evolutionary search improves a population of candidate DAGs in rounds, called generations. An
    island is one such population. Islands pass good candidates to each other now and then.
baseline
    One of the classic methods that are not evolutionary, such as greedy search (`method="gs"`).
Ray, job
    Ray is the framework that spreads a search over processes and machines. A job is one search that
    runs on it.
checkpoint
    A saved state of a search, from which it can be resumed.

Examples
--------
>>> import islands
>>> rows = islands.load("asia").sample(1000)
>>> result = islands.learn(rows, address="none")
>>> answer = result.network.query("dysp", {"bronc": "yes"})
>>> answer["yes"] > answer["no"]
True
"""

from importlib.util import find_spec as _find_spec
from pathlib import Path as _Path

import lazy_loader

_scoring = getattr(_find_spec("scoring"), "origin", None)
if _scoring and not _Path(_scoring).with_name("random_streams.py").exists():
    raise ImportError(f"{_scoring} hides the package `scoring` of bn-islands. Rename yours.")

__version__ = "0.4.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

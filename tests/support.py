"""Slow, obvious twins of the kernels, and small tools that many tests use."""

import itertools
import math
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import cache, reduce
from operator import truediv
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from numba import njit

import islands
from islands.evolution.coordinator import Coordinator
from islands.evolution.methods import new_island
from islands.evolution.workspace import Workspace
from islands.preparation.prepare import prepared_table
from islands.runs.folder import RunFolder
from islands.search.problem import make_problem, new_stop_flag
from islands.settings.methods import METHODS, make_settings
from islands.settings.search import IslandSettings
from islands.storage.folder import Folder
from scoring import scores
from scoring.jit import OPTIONS

ROOT = Path(__file__).parents[1]
ALARM, VISITS = ROOT / "examples/alarm.csv", ROOT / "examples/visits.csv"
ALARM_OPTIMUM = -22246.9959
INPUTS, OTHER_TOOLS = ROOT / "tests/fixtures/inputs", ROOT / "tests/fixtures/other_tools"
BASE_SCORE = pytest.approx(-319.0524, abs=1e-4)  # of base.csv there, under the arcs of truth.csv
SCORES = [name for name, score in scores.SCORES.items() if score.discrete and name != scores.MIXED]
EVOLUTIONARY = [m for m, (model, _) in METHODS.items() if issubclass(model, IslandSettings)]
ISLAND_METHODS = ["ga-hn", "memetic"]
COMMAND = str(Path(sys.executable).with_name("islands"))


uncached_kernel = njit(**OPTIONS)


@cache
def callable_from_python(helper):
    return uncached_kernel(lambda *arguments: helper(*arguments))


def slow_family_score(codes, arities, child, parents, score, sample_size=1.0, weights=None, rows=0):
    """Straight from the textbook formulas. `codes` is [variables, rows]."""
    r, q = int(arities[child]), math.prod(int(arities[p]) for p in parents)
    weights = np.ones(codes.shape[1]) if weights is None else weights
    n_j, n_k, n_jk = Counter(), Counter(), Counter()
    for *j, k, weight in zip(*codes[[*parents, child]].tolist(), weights.tolist(), strict=True):
        for counts, key in ((n_j, tuple(j)), (n_k, k), (n_jk, (tuple(j), k))):
            counts[key] += weight
    if score in ("bic", "aic"):
        price = math.log(rows or codes.shape[1]) / 2 if score == "bic" else 1
        fit = sum(n * math.log(n / n_j[j]) for (j, _), n in n_jk.items() if n)
        return fit - price * q * (r - 1)

    def marginal_likelihood(a):
        cells = sum(math.lgamma(n + a[k]) - math.lgamma(a[k]) for (_, k), n in n_jk.items())
        return cells - sum(math.lgamma(n + sum(a)) - math.lgamma(sum(a)) for n in n_j.values())

    if score == "adaptive":
        shares = [(n_k[k] + 1) / (n_k.total() + r) for k in range(r)]
        fits = [
            marginal_likelihood([(even / r + own * share) / q for share in shares])
            for even, own in scores.RUNGS
        ]
        return np.logaddexp.reduce(fits) - math.log(len(fits))
    return marginal_likelihood(
        [{"bdeu": sample_size / (q * r), "k2": 1, "dirichlet": 10}[score]] * r
    )


def random_codes(rng, arities, rows):
    """Each column partly follows the one before, so that some parents help."""
    codes = np.zeros((len(arities), rows), np.uint16)
    for variable, arity in enumerate(arities):
        noise = rng.choice(arity, rows, p=rng.dirichlet(np.ones(arity)))
        follows = rng.random(rows) < rng.random()
        codes[variable] = np.where(follows, codes[variable - 1] % arity, noise)
    return codes


def random_frame(seed, variables, rows=300):
    rng = np.random.default_rng(seed)
    codes = random_codes(rng, rng.integers(2, 4, variables), rows)
    return pd.DataFrame({f"v{i:03}": column for i, column in enumerate(codes)})


def linear_frame(seed, variables, rows=300, discrete=0, density=0.4):
    """Each column is a noisy sum of some before it. The last `discrete` are cut into states."""
    rng = np.random.default_rng(seed)
    names, sources, columns = [f"v{i:03}" for i in range(variables)], [], {}
    for place in rng.permutation(variables):
        weights = rng.choice([-1, -0.6, 0.6, 1], len(sources)) * (
            rng.random(len(sources)) < density
        )
        values = sum(map(np.multiply, weights, sources)) + rng.normal(size=rows)
        columns[names[place]] = rng.uniform(-5, 5) + rng.uniform(0.1, 3) * values
        if place >= variables - discrete:
            states = pd.qcut(values, rng.integers(2, 5), labels=False)
            columns[names[place]], values = np.array(list("abcd"))[states], states * 1.0
        sources.append((values - values.mean()) / values.std())
    return pd.DataFrame(columns).sort_index(axis=1)


def all_dags(variables):
    pairs = list(itertools.combinations(range(variables), 2))
    for choice in itertools.product((0, 1, -1), repeat=len(pairs)):
        arcs = [pair[::way] for pair, way in zip(pairs, choice, strict=True) if way]
        if is_dag(arcs):
            yield arcs


def is_dag(arcs):
    return nx.is_directed_acyclic_graph(nx.DiGraph(list(map(tuple, arcs))))


def pattern(arcs):
    """The skeleton and the v-structures."""
    arcs = {tuple(arc) for arc in arcs}
    skeleton = frozenset(map(frozenset, arcs))
    colliders = frozenset(
        (frozenset((a, b)), c)
        for (a, c), (b, d) in itertools.combinations(arcs, 2)
        if c == d and frozenset((a, b)) not in skeleton
    )
    return skeleton, colliders


def make_islands(frame, **options):
    settings = make_settings(options)
    problem = make_problem(prepared_table(frame), settings)
    workspace = Workspace(problem, settings.islands, new_stop_flag())
    return [new_island(workspace, index) for index in range(settings.islands)]


def coordinator_of(islands):
    problem = islands[0].workspace.problem
    coordinator = Coordinator(problem.settings, problem.scored.variables, problem.scored.unit)
    coordinator.begin(problem)
    return coordinator


def step_all(islands, bulletin, migrants):
    return [island.step(bulletin, group) for island, group in zip(islands, migrants, strict=True)]


def briefly(method, generations=30, **evolutionary):
    """Settings for a short run of any method."""
    own = {"generations": generations, **evolutionary} if method in EVOLUTIONARY else {}
    return {"method": method, **own}


def random_network(seed, variables, most_states=3, most_parents=3, zeros=0.0):
    """`zeros` is the share of probabilities, other than each row's largest, that are 0."""
    rng = np.random.default_rng(seed)
    names = [f"v{number:02}" for number in rng.permutation(variables)]
    states = {name: list("abcdefg"[: rng.integers(2, most_states + 1)]) for name in names}
    parents, tables = {}, {}
    for place, name in enumerate(names):
        count = min(place, rng.integers(most_parents + 1))
        parents[name] = [names[i] for i in rng.permutation(place)[:count]]
        table = rng.dirichlet([0.7] * len(states[name]), [len(states[p]) for p in parents[name]])
        table[(rng.random(table.shape) < zeros) & (table < table.max(-1, keepdims=True))] = 0
        tables[name] = table / table.sum(-1, keepdims=True)
    return islands.Network.from_tables(dict(sorted(states.items())), parents, tables)


def blanked(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def outcome(result):
    """All of a result that the seed decides."""
    return result.score, result.arcs, result.optima, result.generations, result.best_generation


def stop_at(stage, generation=0, seen=None):
    """An `on_progress` that sends one real Ctrl-C, in the first stage that starts so."""
    seen, sent = [] if seen is None else seen, []

    def watch(progress):
        seen.append(progress)
        here = progress.stage.startswith(stage) if stage else not progress.stage
        if here and progress.generation >= generation and not (sent or progress.done):
            sent.append(progress)
            signal.raise_signal(signal.SIGINT)

    return watch


def islands_command(*arguments, **options):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def assert_as_if_undisturbed(folder):
    """Run the folder's search a little further, and compare it with one that ran straight there."""
    stored = RunFolder(folder)
    run = stored.load_run()
    generations = stored.load_checkpoint(run)["coordinator"]["generation"] + 50
    resumed = islands.resume(folder, generations=generations, address="none")
    straight = islands.learn(run.source, address="none", out="straight", **resumed.config)
    assert outcome(resumed) == outcome(straight)
    streams = [
        [island["arrays"]["stream"] for island in each.load_checkpoint(run)["islands"]]
        for each in (stored, RunFolder("straight"))
    ]
    assert streams[0] == streams[1]  # every random draw was the same, and not only the outcome


def tall_frame(rows=60_000):
    rng = np.random.default_rng(0)
    a, b, *noise = rng.normal(size=(6, rows))
    c = a + b + noise[0]
    label = np.array(["low", "middle", "high"])[np.digitize(a + noise[1], [-1, 1])]
    columns = {"a": a, "b": b, "c": c, "skewed": np.exp(c + noise[2]), "weak": 0.025 * b + noise[3]}
    return pd.DataFrame(columns).round(5).assign(label=label)


def upload_parts(s3, folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        inner = path.parent.relative_to(folder).parts
        reduce(truediv, inner, Folder(s3.uri("parts"))).write(path.name, path.read_bytes())
    return s3.uri("parts")

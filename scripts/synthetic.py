"""Tables sampled from known networks, for benchmarks that need a size or shape at will."""

import gzip
import tempfile
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import islands
from islands.graphs.named import NamedGraph

TILES = ("alarm", "insurance", "hailfinder", "hepar2", "win95pts", "child", "water", "andes")


class Sample(NamedTuple):
    frame: pd.DataFrame
    arcs: list[tuple[str, str]]  # of the generating network


def random_network_sample(
    variables: int, rows: int, arities: Sequence[int] = (2, 3, 4), most_parents: int = 3
) -> Sample:
    """Each variable has up to `most_parents` parents, and probabilities from Dirichlet(1/2)."""
    rng = np.random.default_rng(0)
    names = [f"v{number}" for number in rng.permutation(variables)]  # names must not hint at order
    states = rng.choice(arities, variables)
    codes, arcs = np.zeros((variables, rows), np.int16), []
    for child in range(variables):
        parents = rng.choice(child, min(rng.integers(most_parents + 1), child), replace=False)
        configuration = np.ravel_multi_index((codes[child], *codes[parents]), (1, *states[parents]))
        table = rng.dirichlet(np.full(states[child], 0.5), states[parents].prod())
        codes[child] = (table.cumsum(axis=1)[configuration, :-1] < rng.random((rows, 1))).sum(
            axis=1
        )
        arcs += [(names[parent], names[child]) for parent in parents]
    return Sample(pd.DataFrame(codes.T, columns=names), arcs)


def linear_sample(
    variables: int, degree: int, rows: int = 1000, seed: int = 0, discrete: float = 0.0
) -> Sample:
    """Any two variables are joined with the same chance, and each is a noisy sum of its parents.

    Weights are ±[0.25, 1], noise variances [0.5, 2], and the columns are standardised at the end.
    A share `discrete` of them are cut into 2 to 4 states, each of which has an effect of its own.
    """
    rng = np.random.default_rng([seed, variables, degree])
    names = [f"v{number}" for number in rng.permutation(variables)]
    effects, columns, arcs = np.zeros((variables, rows)), {}, []
    for child, name in enumerate(names):
        parents = np.flatnonzero(rng.random(child) < degree / (variables - 1))
        weights = rng.uniform(0.25, 1, len(parents)) * rng.choice([-1, 1], len(parents))
        values = weights @ effects[parents] + rng.normal(0, rng.uniform(0.5, 2) ** 0.5, rows)
        effects[child], columns[name] = values, (values - values.mean()) / values.std()
        if rng.random() < discrete:
            count = rng.integers(2, 5)
            states = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
            effects[child] = rng.permutation(np.linspace(-1.5, 1.5, count))[states]
            columns[name] = np.array(list("abcd"))[states]
        arcs += [(names[parent], name) for parent in parents]
    return Sample(pd.DataFrame(columns).sort_index(axis=1), arcs)


def with_measurements(sample: Sample, count: int, seed: int) -> Sample:
    """Each new column is normal noise, plus an effect of each state of one or two labels."""
    rng, columns, arcs = np.random.default_rng([seed, count]), {}, list(sample.arcs)
    for name in map("measured{}".format, range(count)):
        columns[name] = rng.normal(size=len(sample.frame))
        for parent in rng.choice(sample.frame.columns, rng.integers(1, 3), replace=False):
            states, seen = pd.factorize(sample.frame[parent], sort=True)
            columns[name] += rng.permutation(np.linspace(-1, 1, len(seen)))[states]
            arcs.append((parent, name))
    return Sample(sample.frame.join(pd.DataFrame(columns)), arcs)


def tiled_sample(copies: int, rows: int, networks: Sequence[str] = TILES) -> Sample:
    """Independent samples of published networks, side by side. The usual 8 have 541 variables."""
    frames, arcs = [], []
    for network in map(published_network, networks):
        for _ in range(copies):
            prefix = f"t{len(frames)}_"
            frames.append(network.sample(rows, seed=len(frames)).add_prefix(prefix))
            arcs += [(prefix + parent, prefix + child) for parent, child in network.arcs]
    frame = pd.concat(frames, axis=1)
    places = np.random.default_rng(0).permutation(frame.shape[1])
    names = {name: f"v{place}" for name, place in zip(frame, places, strict=True)}
    return Sample(frame.rename(columns=names), [(names[a], names[b]) for a, b in arcs])


def published_network(name: str) -> islands.Network:
    """One from the bnlearn repository, as pgmpy ships it."""
    packed = distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"{name}.bif")).write_bytes(gzip.decompress(packed.read_bytes()))
        return islands.load(path)


def parity_sample(variables: int, rows: int, families: int, parents: int) -> Sample:
    """Fair coins, of which `families` are the parity of `parents` others, wrong one time in ten."""
    rng = np.random.default_rng(0)
    names = [f"v{number}" for number in rng.permutation(variables)]
    codes, arcs = rng.integers(2, size=(variables, rows)), []
    for child in range(variables - families, variables):
        chosen = rng.choice(variables - families, parents, replace=False)
        codes[child] = (codes[chosen].sum(axis=0) + (rng.random(rows) < 0.1)) % 2
        arcs += [(names[parent], names[child]) for parent in chosen]
    return Sample(pd.DataFrame(codes.T, columns=names), arcs)


SHAPES = "straight", "skewed", "curved", "products", "scales", "counts", "gross errors"
SHAPES += "uneven noise", "mixture"
_CURVES = np.square, lambda x: np.sin(2 * x), lambda x: 1.0 * (x > 0.3), np.abs, np.tanh


def shaped_sample(shape: str, variables: int, rows: int, seed: int, sd: float = 1.0) -> Sample:
    """From a random network with about 1.5 arcs for each variable, and at most 3 parents.

    `sd` is that of the noise, beside slopes of 0.5 to 1.2 on standardised parents.
    """
    graph, random = np.random.default_rng(seed), np.random.default_rng([seed, rows])
    names = [f"v{index}" for index in graph.permutation(variables)]
    hidden, arcs, columns = np.zeros((variables, rows)), [], {}
    loadings = sd * np.eye(variables)  # of each variable on each noise, if all were straight
    for child, name in enumerate(names):
        parents = graph.choice(child, min(child, graph.choice([0, 1, 1, 2, 2, 2, 3, 3])), False)
        parents, slopes = _without_cancelling(parents, loadings, graph)
        loadings[child] += slopes @ loadings[parents]
        loadings[child] /= np.linalg.norm(loadings[child])
        own = str(random.choice(SHAPES[:6])) if shape == "mixture" else shape
        parts = list(hidden[parents])
        if own in ("curved", "products"):
            parts = [_standard(_CURVES[random.integers(len(_CURVES))](part)) for part in parts]
        if own == "products" and len(parents) > 1:
            parts[1] = _standard(hidden[parents[0]] * hidden[parents[1]] + hidden[parents[1]])
        noise = random.standard_normal(rows)
        if shape == "uneven noise":
            noise = _standard(
                (random.uniform, random.exponential, random.laplace)[child % 3](size=rows)
            )
        hidden[child] = _standard(sum(map(np.multiply, slopes, parts)) + sd * noise)
        columns[name] = _as_seen(own, hidden[child], random)
        arcs += [(names[parent], name) for parent in parents]
    return Sample(pd.DataFrame(columns), arcs)


def _without_cancelling(
    parents: Any, loadings: Any, random: np.random.Generator
) -> tuple[Any, Any]:
    """Parents and slopes such that no method would be misled: each arc shows, alone or not."""
    while True:
        slopes = random.uniform(0.5, 1.2, len(parents)) * random.choice([-1, 1], len(parents))
        among = loadings[parents] @ loadings[parents].T
        apart = (abs(among - np.eye(len(parents))) < 0.5).all()
        if apart and (among @ slopes * np.sign(slopes) > 0.4).all():
            return parents, slopes
        parents = parents if apart else parents[1:]


def _standard(values: Any) -> Any:
    return (values - values.mean()) / values.std()


def _as_seen(shape: str, values: Any, random: np.random.Generator) -> Any:
    if shape == "skewed":
        return (np.exp(values), values**3 + values, 1 / (1 + np.exp(-2 * values)))[
            random.integers(3)
        ]
    if shape == "scales":
        return 1 + np.searchsorted(
            np.array([-1.2, -0.4, 0.4, 1.2]) + random.uniform(-0.4, 0.4), values
        )
    if shape == "counts":
        return np.floor(np.exp(1.2 * values + 0.3)).astype(int)
    if shape == "gross errors":
        return np.where(random.random(len(values)) < 0.005, 100 * values, values)
    return values


STUDIES = "straight", "weak effect", "curved", "varying effect", "number", "curved number", "label"


def simulated_study(name: str, rows: int, seed: int) -> tuple[pd.DataFrame, list[list[str]], float]:
    """Its rows, its tiers, and the effect on y of moving x from 0 to 1.

    The confounders are a, a weak b, and a label c. A part of the effect passes through m, and k is
    a common effect of x and y.
    """

    def drawn(rows: int, forced: float | None = None) -> pd.DataFrame:
        a, b, idle, *noise = (random := np.random.default_rng([seed, rows])).normal(size=(7, rows))
        c, pull = 1 * (random.random(rows) < 0.4), a**2 - 1 if "curved" in name else a
        lean = 0.7 * pull + 0.2 * b + 0.6 * c - 0.3
        x = lean + noise[0] if "number" in name else 1 * (lean + random.logistic(size=rows) > 0)
        x = x if forced is None else np.full(rows, forced)
        size = 0.15 if name == "weak effect" else 1 + a * (name == "varying effect")
        m = size * x + noise[1]
        y = 0.5 * (size * x + m) + pull + 0.2 * b - c + noise[2]
        y = 1 * (y > 0.3) if name == "label" else y
        return pd.DataFrame(
            {"a": a, "b": b, "c": c, "idle": idle, "x": x, "m": m, "y": y, "k": x + y + noise[3]}
        )

    truth = (drawn(200_000, 1).y - drawn(200_000, 0).y).mean() if name == "label" else 1.0
    tiers = [["a", "b", "c", "idle"], ["x"], ["m"], ["y"], ["k"]]
    return drawn(rows), tiers, 0.15 if name == "weak effect" else float(truth)


def known_effects(
    variables: int, rows: int, seed: int
) -> tuple[pd.DataFrame, list[tuple[str, str, float]]]:
    """A random linear network's rows, and five causes with a target and their effect on it.

    The columns are in causal order, their names are not, and weights are ±[0.2, 0.8].
    """
    random, shape = np.random.default_rng([seed, variables]), (variables, variables)
    joined = np.triu(random.random(shape) < 3 / (variables - 1), 1)
    weights = joined * random.uniform(0.2, 0.8, shape) * random.choice([-1, 1], shape)
    totals = np.linalg.inv(np.eye(variables) - weights)
    names = [f"v{number}" for number in random.permutation(variables)]
    pairs = random.permutation(np.argwhere(np.triu(totals, 1)))[:5]
    frame = pd.DataFrame(random.normal(size=(rows, variables)) @ totals, columns=names)
    return frame, [(names[one], names[other], totals[one, other]) for one, other in pairs]


def confounded_sample(
    measured: int, hidden: int, rows: int, seed: int, arcs_each: float = 40 / 24
) -> tuple[pd.DataFrame, NamedGraph]:
    """A random linear network, less some variables that each have two children or more.

    Weights are ±[0.3, 1], and the columns are standardised at the end.
    """
    rng, count = np.random.default_rng([seed, measured]), measured + hidden
    while True:
        pairs = rng.choice(count * (count - 1) // 2, round(arcs_each * count), replace=False)
        children, parents = (ends[pairs] for ends in np.tril_indices(count, -1))
        if len(forks := np.flatnonzero(np.bincount(parents) > 1)) >= hidden:
            break
    names = np.array([f"v{number}" for number in rng.permutation(count)], object)
    latent = names[rng.choice(forks, hidden, replace=False)].tolist()
    weights = rng.uniform(0.3, 1, len(pairs)) * rng.choice([-1, 1], len(pairs))
    values = np.random.default_rng([seed, rows]).normal(size=(count, rows))
    for arc in np.argsort(children, kind="stable"):
        values[children[arc]] += weights[arc] * values[parents[arc]]
    frame = pd.DataFrame((values / values.std(axis=1, keepdims=True)).T, columns=names)
    arcs = list(zip(names[parents], names[children], strict=True))
    return frame.drop(columns=latent).sort_index(axis=1), NamedGraph(
        arcs, list(names), latent=latent
    )

"""Limits are on the whole, and memory follows a table's distinct rows."""

import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from tests.support import blanked, linear_frame

PARENTS, CHILDREN = [f"p{n}" for n in range(22)], [f"c{n}" for n in range(200)]


@contextmanager
def within_mb(most):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most << 20
    finally:
        tracemalloc.stop()


def test_a_small_file_cannot_ask_for_a_huge_network():
    lines = [f"variable {name} {{ type discrete [2] {{a,b}}; }}" for name in PARENTS + CHILDREN]
    lines += [f"probability ({name}) {{ table 0.5,0.5; }}" for name in PARENTS]
    lines += [f"probability ({c} | {','.join(PARENTS)}) {{ default 0.5,0.5; }}" for c in CHILDREN]
    Path("huge.bif").write_text("\n".join(lines))
    with within_mb(50), pytest.raises(islands.InputError, match="limit is 67,108,864"):
        islands.load("huge.bif")


def test_nor_can_a_graph():
    names = PARENTS[:18] + CHILDREN
    rows = pd.DataFrame(np.random.default_rng(0).integers(2, size=(50, 218)), columns=names)
    arcs = [(parent, child) for parent in PARENTS[:18] for child in CHILDREN]
    for call in lambda: islands.fit(rows, arcs), lambda: islands.learn(rows, require=arcs):
        with pytest.raises(islands.InputError, match="limit is 67,108,864"):
            call()


@pytest.mark.parametrize("kind", [{"numbers": "continuous"}, {"weights": "w"}], ids=str)
def test_huge_counts_beside_gaps_take_little_memory(kind):
    rows = blanked(linear_frame(0, 3, 30, density=1), 0.1).assign(n=10**7)
    rows = rows.assign(w=1 + rows.index % 2) if "weights" in kind else rows
    islands.learn(rows.assign(n=1), counts="n", generations=1, **kind)  # loads the kernels
    with within_mb(400):
        result = islands.learn(rows, counts="n", generations=2, memory_mb=8, **kind)
    assert (result.rows, len(result.arcs)) == (3 * 10**8, 3)
    assert "counts are divided" in str(result.notes)


def test_and_their_draws_make_no_arcs():
    cells = [-1.5, -0.5, 0.5, 1.5, None]
    rows = pd.MultiIndex.from_product([cells, cells], names=["a", "b"]).to_frame(index=False)
    result = islands.learn(rows.assign(n=10**7), counts="n", continuous=["a", "b"], generations=2)
    assert result.arcs == []
    assert result.network.residual_sd("a") == pytest.approx(1.25**0.5, rel=0.01)


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_parts_that_a_log_may_have_removed_are_refused_by_the_formats_name(log, name):
    for folder in Path("t", log).parent, Path("t/data/year=1"):
        folder.mkdir(parents=True)
    Path("t", log).write_text('{"remove": {"path": "data/year=1/0.parquet"}}')
    islands.load("asia").sample(20).to_parquet("t/data/year=1/0.parquet")
    for folder in "t", "t/data", "t/data/year=1":
        with pytest.raises(islands.InputError, match=name):
            islands.inspect(folder)

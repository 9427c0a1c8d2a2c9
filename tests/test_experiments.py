"""Interventions and survey weights, from the file to the score, the fit and the class."""

import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs.equivalence import Equivalence
from islands.preparation.prepare import prepared_table
from islands.runs.resamples import FullResample
from islands.search.scored_tables import scored_table
from islands.settings.methods import make_settings
from islands.settings.tables import TableSettings
from scoring.scorer import extend_one_family, score_one_family
from tests.support import (
    SCORES,
    all_dags,
    blanked,
    briefly,
    linear_frame,
    outcome,
    pattern,
    random_frame,
    slow_family_score,
)

BOTH = {"weights": "w", "intervened": "set"}


def described(frame, seed):
    """With random weights, and random interventions on the first three variables."""
    rng, (a, b, c) = np.random.default_rng(seed), frame.columns[:3]
    labels = rng.choice(["", a, f"{a};{b}", f"{c} ; {b}"], len(frame), p=[0.5, 0.2, 0.1, 0.2])
    return frame.assign(w=rng.lognormal(3, 0.5, len(frame)), set=labels)


def own_weights(frame, name):
    was_set = frame["set"].str.contains(name).to_numpy()
    return np.where(was_set, 0, frame.w * frame.w.sum() / (frame.w @ frame.w))


def worth(frame):
    return round(frame.w.sum() ** 2 / (frame.w @ frame.w))


def slow_regression_score(frame, child, parents, weights):
    design = np.column_stack([np.ones(len(frame)), frame[parents]]) * np.sqrt(weights)[:, None]
    squares = np.linalg.lstsq(design, frame[child] * np.sqrt(weights))[1][0]
    rows, price = weights.sum(), math.log(worth(frame)) / 2
    return -rows / 2 * math.log(2 * math.pi * math.e * squares / rows) - price * (len(parents) + 2)


def families(variables, rng):
    for child, size in itertools.product(range(variables), range(4)):
        others = np.delete(np.arange(variables), child)
        yield child, np.sort(rng.choice(others, size, replace=False)).astype(np.uint16)


def assert_extensions_agree(scored, child, parents):
    scorer, extender = scored.new_scorer(), scored.new_extender()
    extender.wanted[:] = True
    extender.wanted[[child, *parents]] = False
    base = extend_one_family(scorer, extender, child, parents)
    assert base == score_one_family(scorer, child, parents) == scored.exact_score(child, parents)
    for added in np.flatnonzero(extender.wanted):
        exact = scored.exact_score(child, sorted([*parents, added]))
        assert extender.scores[added] == exact or max(exact, extender.scores[added]) <= base


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("rows", [40, 3000])
def test_discrete_scores_match_their_twin(score, rows):
    frame = described(random_frame(rows, 6, rows), 0)
    table = prepared_table(frame, TableSettings(**BOTH))
    scored = scored_table(table, make_settings({"score": score, "arc_penalty": 1.5}))
    for child, parents in families(6, np.random.default_rng(0)):
        weights = own_weights(frame, table.names[child])
        slow = slow_family_score(
            table.codes, table.arities, child, parents, score, 1, weights, worth(frame)
        )
        exact = scored.exact_score(child, parents) / scored.unit
        assert exact == pytest.approx(slow - 1.5 * len(parents), abs=1e-3)
        assert_extensions_agree(scored, child, parents)


@pytest.mark.parametrize("seed", range(2))
def test_regression_scores_match_their_twin(seed):
    frame = described(linear_frame(seed, 6), seed)
    table = prepared_table(frame, TableSettings(**BOTH, numbers="continuous"))
    scored = scored_table(table, make_settings({"arc_penalty": "auto"}))
    for child, parents in families(6, np.random.default_rng(seed)):
        name, named = table.names[child], [table.names[parent] for parent in parents]
        slow = slow_regression_score(frame, name, named, own_weights(frame, name))
        exact = scored.exact_score(child, parents) / scored.unit
        assert exact == pytest.approx(slow - math.log(6) * len(parents), abs=1e-3)
        assert_extensions_agree(scored, child, parents)
        part, _ = scored.part(np.array([child, *parents]))
        assert part.exact_score(0, range(1, 1 + len(parents))) / scored.unit == pytest.approx(exact)


@pytest.mark.parametrize("score", ["bic", "bge"])
def test_a_mixed_family_scores_as_on_its_own_rows(score):
    frame = linear_frame(3, 5, discrete=2).assign(set=["v004", "v000", ""] * 100)
    options = {"score": score, "numbers": "continuous"}
    for child in ("v000", "v004"):
        arcs, own = [("v001", child), ("v003", child)], frame[frame["set"] != child]
        gains = [
            islands.score(rows, arcs, **options, **more)
            - islands.score(rows, [], **options, **more)
            for rows, more in ((frame, {"intervened": "set"}), (own, {"drop": "set"}))
        ]
        columns = [frame[name].nunique() - 1 if name > "v002" else 1 for name in ("v003", child)]
        dearer = (score == "bic") * math.log(300 / 200) / 2 * (1 + columns[0]) * columns[1]
        assert gains[0] == pytest.approx(gains[1] - dearer, abs=1e-4)


@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_equal_weights_and_no_interventions_change_nothing(numbers):
    frame = blanked(linear_frame(1, 6, discrete=2), 0.02)
    options = {"numbers": numbers, "generations": 10, "address": "none", "bootstrap": 2}
    plain = islands.learn(frame, **options)
    same = islands.learn(frame.assign(w=2.7, set=""), **BOTH, **options)
    assert outcome(same) == outcome(plain)
    assert (same.network, same.bootstrap) == (plain.network, plain.bootstrap)


@pytest.mark.parametrize("seed", range(6))
def test_classes_match_brute_force(seed):
    """Two DAGs are equivalent if each experiment leaves them the same independences."""
    rng = np.random.default_rng(seed)
    targets = [set(), *({*rng.choice(4, rng.integers(1, 3)).tolist()} for _ in range(seed % 3 + 1))]
    experiments = np.array([sum((v in t) << i for i, t in enumerate(targets)) for v in range(4)])
    equivalence, classes = Equivalence(4, None, experiments), {}
    for arcs in all_dags(4):
        left = (pattern(arc for arc in arcs if arc[1] not in some) for some in targets)
        classes.setdefault(tuple(left), []).append(arcs)
    keys = [{equivalence.key(arcs) for arcs in members} for members in classes.values()]
    assert len(set().union(*keys)) == sum(map(len, keys)) == len(classes)
    for members in classes.values():
        for arcs in members:
            assert set(equivalence.cpdag(arcs).arcs()) == set.intersection(*map(set, members))


def chain(kind, rows=3000):
    """a -> b -> c, where b was set in a third of the rows."""
    rng, was_set = np.random.default_rng(0), np.arange(rows) % 3 == 0
    a = rng.normal(size=rows)
    b = np.where(was_set, 0, 2 * a) + rng.normal(size=rows)
    frame = pd.DataFrame({"a": a, "b": b, "c": b + rng.normal(size=rows)})
    for name in {"discrete": "abc", "mixed": "a", "continuous": ""}[kind]:
        frame[name] = np.where(frame[name] > 0, "high", "low")
    return frame.assign(set=np.where(was_set, "b", ""))


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("kind", ["discrete", "mixed", "continuous"])
def test_an_experiment_directs_a_chain_and_is_left_out_of_the_fit(kind, gaps):
    whole = chain(kind)
    frame = blanked(whole[["a", "b", "c"]], gaps).assign(set=whole["set"])
    options = {"numbers": "continuous", "address": "none", "generations": 10}
    result = islands.learn(frame, intervened="set", aim="structure", out="run", **options)
    assert {("a", "b"), ("b", "c")} <= set(result.cpdag.directed)
    assert result.intervened == islands.Result.load("run").intervened == [["b"]]
    unset = islands.fit(whole[whole["set"] == ""], result.arcs, drop="set", numbers="continuous")
    evidence = {"a": 1 if kind == "continuous" else "high"}
    assert result.network.query("b", evidence) == pytest.approx(unset.query("b", evidence), abs=0.1)
    assert islands.resume("run", data=frame, generations=20, address="none").score >= result.score


@pytest.mark.parametrize("method", ["memetic", "ga-sn", "speciated", "gs", "ges", "mwst", "k2-t"])
def test_every_method_reports_the_score_of_its_network(method):
    frame = described(random_frame(2, 6), 2)
    result = islands.learn(frame, address="none", arc_penalty=1, **BOTH, **briefly(method, 5))
    options = {"score": result.config["score"], "arc_penalty": 1, **BOTH}
    assert result.score == islands.score(frame, result.arcs, **options)


@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_the_search_finds_the_best_of_all_graphs(numbers):
    frame = described(linear_frame(5, 4, discrete=1, density=0.8), 5)
    options = {"numbers": numbers, "aim": "structure", **BOTH}
    result = islands.learn(frame, address="none", **options)
    table = prepared_table(frame, TableSettings.pick(options))
    scored = scored_table(table, make_settings(options, table.shape))
    best = max(
        sum(scored.exact_score(v, [a for a, b in arcs if b == v]) for v in range(4))
        for arcs in all_dags(4)
    )
    assert result.score == pytest.approx(best / scored.unit)


@pytest.mark.parametrize("kind", ["discrete", "mixed", "continuous"])
@pytest.mark.parametrize("score", ["aic", None])
def test_a_variable_that_was_always_set_has_no_parents(kind, score):
    frame, options = chain(kind, 600).assign(set="b"), {"numbers": "continuous", "score": score}
    result = islands.learn(frame, intervened="set", aim="structure", address="none", **options)
    assert ("b", "c") in result.cpdag.directed
    assert result.network.parents("b") == []
    alone = islands.fit(frame, [], drop="set", numbers="continuous")
    assert result.network.query("b") == pytest.approx(alone.query("b"))


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_weights_undo_a_biased_sample(numbers, gaps):
    rng = np.random.default_rng(0)
    group = np.repeat(["common", "rare"], 2000)
    frame = pd.DataFrame({"group": group, "x": rng.normal(size=4000) + (group == "rare")})
    frame = blanked(frame, gaps).assign(w=np.where(group == "rare", 0.5, 4.5))
    network = islands.fit(frame, [("group", "x")], weights="w", numbers=numbers)
    assert network.query("group")["rare"] == pytest.approx(0.1, abs=0.01)
    weighted, plain = (network.evaluate(frame, weights=name) for name in ("w", None))
    assert weighted["log_likelihood_per_row"] > plain["log_likelihood_per_row"] + 0.3


def test_a_resample_keeps_each_experiment_and_each_weight():
    frame = described(linear_frame(0, 4), 0)
    table = prepared_table(frame, TableSettings(**BOTH, numbers="continuous"))
    drawn = FullResample(3, table, make_settings({}), False).searched()[0]

    def sizes(of):
        return Counter(map(bytes, of.forced.T.repeat(of.counts, axis=0)))

    assert sizes(drawn) == sizes(table)
    assert len(drawn.counts) < 0.8 * len(table.counts)
    ratios = drawn.weights / frame.set_index("v000").w[drawn.codes[0]].to_numpy()
    assert ratios == pytest.approx(ratios[0])
    assert drawn.mass.sum() == pytest.approx(worth(frame), abs=0.5)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"w": [1, -1, 1, 1]}, {"weights": "w"}, "0 or more, in every row; data row 2"),
        ({"w": [1, 2, None, 1]}, {"weights": "w"}, "data row 3"),
        ({"w": [1, 2, 3, "heavy"]}, {"weights": "w"}, "data row 4"),
        ({"w": [1, np.inf, 3, 1]}, {"weights": "w"}, "data row 2"),
        ({"w": [0, 0, 0, 0]}, {"weights": "w"}, "No row"),
        ({"w": [1.5, 2, 3, 1]}, {"counts": "w"}, "`weights=`"),
        ({"w": [1, 2, 3, 1]}, {"counts": "w", "weights": "w"}, "different columns"),
        ({"w": [1, 2, 3, 1]}, {"weights": "wt"}, "no column 'wt'"),
        ({"set": ["", "a,b", "", ""]}, {"intervened": "set"}, "'a,b' was set.*by ;"),
        ({"set": ["", "A", "", ""]}, {"intervened": "set"}, "Did you mean 'a'"),
        ({"set": ["", "a", "", ""]}, {"intervened": "set", "method": "pc"}, "another method"),
    ],
)
def test_mistakes_are_named(cells, options, message):
    frame = pd.DataFrame({"a": list("xyxy"), "b": list("xxyy"), **cells})
    with pytest.raises(islands.InputError, match=message):
        islands.learn(frame, address="none", **options)


def test_a_file_as_it_is_typed(tmp_path):
    rows = [
        "a;b;c;w;set",
        "x;x;x;0,5;a",
        "y;x;y;1,5;NA",
        'x;y;y;1;"b; c;"',
        "y;y;x;0;",
        "x;x;y;1;-",
    ]
    (path := tmp_path / "typed.csv").write_text("\n".join(rows))
    table = prepared_table(path, TableSettings(**BOTH, drop=["c"]))
    assert (table.weights / table.weights.mean()).tolist() == pytest.approx([0.5, 1.5, 1, 1])
    assert table.forced.tolist() == [[True, False, False, False], [False, False, True, False]]
    assert "1 rows have a weight of 0" in table.notices[0]

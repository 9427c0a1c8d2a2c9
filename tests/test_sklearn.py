import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import islands
from islands.sklearn import BayesianNetworkClassifier, BayesianNetworkRegressor, StructureLearner
from tests.support import linear_frame


@parametrize_with_checks(
    [
        StructureLearner(generations=2),
        BayesianNetworkClassifier(generations=2),
        BayesianNetworkClassifier(generations=2, structure="augmented"),
        BayesianNetworkRegressor(generations=2),
    ],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "weights are relative, and no counts"
    },
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_learner_has_pgmpys_attributes_and_a_held_out_score():
    frame = islands.load("asia").sample(2000)
    search = GridSearchCV(StructureLearner(generations=10), {"max_parents": [0, 2]}, cv=2).fit(
        frame
    )
    learner = search.best_estimator_
    assert search.best_params_ == {"max_parents": 2}
    assert set(learner.causal_graph_.edges) == set(learner.network_.arcs)
    ones = learner.adjacency_matrix_.stack()
    assert set(ones[ones == 1].index) == set(learner.network_.arcs)


def test_the_regressor_predicts_through_gaps_and_labels_with_its_uncertainty():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"dose": rng.normal(size=2000), "arm": rng.choice(["a", "b"], 2000)})
    response = pd.Series(3 * rows.dose + 2 * (rows.arm == "b") + rng.normal(size=2000), name="y")
    regressor = BayesianNetworkRegressor(generations=5).fit(rows, response)
    asked = pd.DataFrame({"dose": [1, 1, np.nan], "arm": ["b", None, "a"]})
    means, deviations = regressor.predict(asked, return_std=True)
    assert means == pytest.approx([5, 4, 0], abs=0.15)
    assert deviations == pytest.approx([1, 2**0.5, 10**0.5], rel=0.05)


def test_the_classifier_takes_continuous_features():
    rows, kinds = load_iris(return_X_y=True)
    classifier = BayesianNetworkClassifier(generations=5, numbers="continuous")
    assert classifier.fit(rows, kinds).score(rows, kinds) > 0.95
    assert classifier.network_.continuous == [0, 1, 2, 3]


def test_score_samples_gives_each_row_its_share_of_the_score():
    rows = islands.load("asia").sample(300).astype(object)
    rows.iloc[0, :3], rows.iloc[1, 0] = None, "unheard of"
    learner = StructureLearner(generations=5).fit(rows[2:])
    each = learner.score_samples(rows)
    assert each.mean() == pytest.approx(learner.score(rows))
    assert each[0] == pytest.approx(learner.network_.log_likelihood(rows[:1]))


@pytest.fixture(scope="module")
def labelled():
    rows = islands.load("insurance").sample(1500).apply(lambda column: column.cat.codes)
    return rows.iloc[:, :12].loc[:, lambda some: some.nunique() == some.max() + 1], rows.PropCost


def test_naive_bayes_is_scikit_learns_with_any_weights(labelled):
    rows, classes = labelled
    repeats = np.random.default_rng(0).integers(1, 4, len(rows))
    for weights in None, repeats, repeats / repeats.mean():
        ours = BayesianNetworkClassifier(structure="naive", smoothing=1).fit(rows, classes, weights)
        weights = None if weights is None else weights * weights.sum() / (weights @ weights)
        counts = np.bincount(classes, weights) + 1
        theirs = CategoricalNB(class_prior=counts / counts.sum()).fit(rows, classes, weights)
        assert ours.predict_log_proba(rows) == pytest.approx(
            theirs.predict_log_proba(rows), abs=1e-3
        )


@pytest.mark.parametrize("kind", [StructureLearner, BayesianNetworkRegressor])
def test_weights_have_one_meaning_and_an_arrow_table_keeps_its_names(kind):
    rows = linear_frame(0, 5)
    table, y = pa.Table.from_pandas(rows.iloc[:, 1:]), rows.v000
    weights, options = 1 + rows.index % 2, {"forbid": [("v001", "v002")]}
    fits = [kind(options=options).fit(table, y, scale * weights) for scale in (1000, 1000.5)]
    assert fits[0].result_.score == pytest.approx(fits[1].result_.score)
    assert "v001" in fits[0].network_.variables


def test_tan_has_the_tree_of_greatest_conditional_information(labelled):
    rows, classes = labelled
    graph = nx.Graph()
    for a, b in itertools.combinations(rows, 2):
        parts = (
            len(part) * mutual_info_score(part[a], part[b]) for _, part in rows.groupby(classes)
        )
        graph.add_edge(a, b, weight=sum(parts))
    arcs = BayesianNetworkClassifier(structure="tan").fit(rows, classes).network_.arcs
    assert {child for parent, child in arcs if parent == "PropCost"} == set(rows)
    tree = {frozenset(arc) for arc in arcs if "PropCost" not in arc}
    assert tree == set(map(frozenset, nx.maximum_spanning_tree(graph).edges))


def test_auto_picks_the_structure_that_the_data_call_for():
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=400)
    weak = pd.DataFrame(rng.random((400, 30)) < 0.45 + 0.12 * classes[:, None])
    copies = pd.concat([weak[0]] * 10, axis=1, ignore_index=True)
    for rows, fitting in (weak, {"naive", "augmented"}), (copies, {"free", "tan", "augmented"}):
        chosen = BayesianNetworkClassifier(structure="auto", generations=10).fit(rows, classes)
        assert chosen.structure_ in fitting
        assert chosen.log_losses_[chosen.structure_] < 1.1 * min(chosen.log_losses_.values())
        assert len(chosen.log_losses_) == 4


@pytest.mark.parametrize("method", ["memetic", "gs"])
def test_a_structure_yields_to_the_users_constraints_and_to_columns_left_out(labelled, method):
    rows, classes = labelled
    a, b, c, *rest = rows
    options = {"require": [(a, "PropCost")], "forbid": [("PropCost", b)], "drop": [c]}
    rows = rows.assign(name=[f"p{n}" for n in range(len(rows))], same=1)
    for structure in "augmented", "auto":
        classifier = BayesianNetworkClassifier(method, structure=structure, options=options)
        arcs = classifier.fit(rows, classes).network_.arcs
        assert (a, "PropCost") in arcs
        if classifier.structure_ != "free":
            assert {child for parent, child in arcs if parent == "PropCost"} == set(rest)
    with pytest.raises(islands.InputError, match="Did you mean 'tan'"):
        BayesianNetworkClassifier(structure="TAN").fit(rows, classes)


def test_the_aim_of_prediction_is_given_the_target():
    rows, kinds = load_iris(return_X_y=True)
    options = {"aim": "prediction"}
    classifier = BayesianNetworkClassifier(ensemble=3, options=options).fit(rows, kinds)
    assert (classifier.model_.target, classifier.result_.config["smoothing"]) == ("target", "auto")
    assert classifier.score(rows, kinds) > 0.9


def test_the_classifier_works_in_a_pipeline():
    rows, kinds = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), BayesianNetworkClassifier(generations=5))
    search = GridSearchCV(pipeline, {"bayesiannetworkclassifier__bins": [2, 3]}).fit(rows, kinds)
    assert search.best_score_ > 0.9
    assert search.predict_proba(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (["", "a", "b"], {}),
        (["no", "yes", "no "], {}),
        (["é", "e\u0301", "nan"], {}),
        (["1", "1.0", "01"], {}),
        ([True, False], {}),
        (["No", "no", "yes"], {"merge_case": True}),
        (["?", "a", "b"], {"na": ["?"]}),
        ([-9, 0, 1], {"na": ["-9"], "missing": "drop"}),
        (["a", "b", "c"], {"states": {"target": ["c", "a", "b"]}}),
    ],
)
def test_classes_are_taken_as_they_are(classes, options):
    codes = np.arange(90) % len(classes)
    rows, truth = pd.DataFrame({"x": [f"x{code}" for code in codes]}), np.array(classes)[codes]
    classifier = BayesianNetworkClassifier("gs", options=options).fit(rows, truth)
    assert classifier.predict_proba(rows).shape == (90, len(classes))
    assert classifier.score(rows, truth) == 1


def test_names_with_spaces_and_a_random_state_work():
    rows = pd.DataFrame({"A": list("xy" * 50), "B ": list("uv" * 50)})
    learner = StructureLearner(generations=2, random_state=np.random.RandomState(0)).fit(rows)
    assert learner.adjacency_matrix_.to_numpy().sum() == 1
    assert set(learner.causal_graph_.nodes) == {"A", "B "}
    named = rows["A"].rename(" B")
    assert BayesianNetworkClassifier("gs").fit(rows, named).score(rows, named) == 1

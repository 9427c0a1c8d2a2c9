import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import islands
from islands.sklearn import BayesianNetworkClassifier, BayesianNetworkRegressor, StructureLearner


@parametrize_with_checks(
    [
        StructureLearner(generations=2),
        BayesianNetworkClassifier(generations=2),
        BayesianNetworkRegressor(generations=2),
    ]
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
    classifier = BayesianNetworkClassifier(generations=5, options={"numbers": "continuous"})
    assert classifier.fit(rows, kinds).score(rows, kinds) > 0.95
    assert classifier.network_.continuous == [0, 1, 2, 3]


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

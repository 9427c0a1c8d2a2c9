import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import islands
from islands.sklearn import BayesianNetworkClassifier, StructureLearner


@parametrize_with_checks(
    [StructureLearner(generations=2), BayesianNetworkClassifier(generations=2)]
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


def test_the_classifier_works_in_a_pipeline():
    rows, kinds = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), BayesianNetworkClassifier(generations=5))
    search = GridSearchCV(pipeline, {"bayesiannetworkclassifier__bins": [2, 3]}).fit(rows, kinds)
    assert search.best_score_ > 0.9
    assert search.predict_proba(rows).sum(axis=1) == pytest.approx(1)

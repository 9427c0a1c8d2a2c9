"""Estimators for scikit-learn, which is an extra: `pip install ".[sklearn]"`."""

from islands.sklearn.classifier import BayesianNetworkClassifier
from islands.sklearn.learner import StructureLearner
from islands.sklearn.regressor import BayesianNetworkRegressor

__all__ = ["BayesianNetworkClassifier", "BayesianNetworkRegressor", "StructureLearner"]

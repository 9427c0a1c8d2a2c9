"""How well the models predict rows that played no part in choosing them.

DATA holds NAME.csv.gz and NAME.test.csv.gz for five of the "twenty datasets"; mushroom,
house_votes, zoo and sachs; and continuous/nhanes_adults.csv.gz.
"""

import logging
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import islands
from islands.sklearn import BayesianNetworkClassifier
from scripts.measuring import Rows, run_parts
from scripts.synthetic import published_network
from scripts.truth import CHOSEN_ON

_SECONDS, _TEST_ROWS = 60, 20_000
_PLAIN: dict[str, Any] = {"aim": "score", "smoothing": 1, "address": "none"}
_TUNED: dict[str, Any] = {"aim": "prediction", "time_limit": _SECONDS, "address": "none"}


def density(data: Path) -> Rows:
    """The test log-likelihood of a row, from the saved result."""
    yield "", "default; prediction; members; seconds with saving; MB"
    for name in ("nltcs", "plants", "baudio", "dna", "bbc"):
        train, test = data / f"{name}.csv.gz", data / f"{name}.test.csv.gz"
        plain = islands.learn(train, **_PLAIN, time_limit=10, patience=100).network
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            islands.learn(train, out=out, **_TUNED)
            seconds, tuned = time.perf_counter() - began, islands.load(out)
            megabytes = Path(out, "ensemble.json").stat().st_size / 1e6
        scores = (f"{m.evaluate(test)['log_likelihood_per_row']:.3f}" for m in (plain, tuned))
        yield name, f"{'; '.join(scores)}; {len(tuned.members)}; {seconds:.0f}; {megabytes:.0f}"


def divergence(_data: Path) -> Rows:
    """Kullback-Leibler divergences from the true network, in nats, estimated on fresh rows."""
    yield "", "default; smoothing auto; prediction; seconds"
    figures = []
    for name, network in zip(CHOSEN_ON, map(published_network, CHOSEN_ON), strict=True):
        best = network.log_likelihood(test := network.sample(_TEST_ROWS, seed=0))
        for rows in (500, 5000):
            plain = islands.learn(train := network.sample(rows, seed=1), **_PLAIN).network
            tuned = islands.learn(train, **_TUNED)
            models = plain, islands.fit(train, plain, smoothing="auto"), tuned.ensemble
            figures.append([(best - model.log_likelihood(test)) / _TEST_ROWS for model in models])
            yield f"{name}, {rows:,} rows", f"{_row(figures[-1])}; {tuned.search_seconds:.0f}"
    means = np.exp(np.log(figures).mean(axis=0))
    yield "Geometric mean, against the first", _row(means / means[0])


def classifiers(data: Path) -> Rows:
    """Log loss / AUC (one class against the rest), over five stratified folds."""
    own = {name: {"structure": name} for name in ("free", "naive", "tan", "auto")}
    own["tan, tuned"] = {"structure": "tan", "smoothing": "auto", "numbers": "continuous"}
    models = {name: BayesianNetworkClassifier(**options) for name, options in own.items()}
    models["logistic regression"] = make_pipeline(_encoder(), LogisticRegression(max_iter=2000))
    models["gradient boosting"] = make_pipeline(_encoder(), HistGradientBoostingClassifier())
    yield "", "; ".join(models)
    figures = []
    for name, rows, classes in _labelled_tables(data):
        figures.append([_judged(model, rows, classes) for model in models.values()])
        yield name, "; ".join(f"{loss:.3f} / {auc:.3f}" for loss, auc in figures[-1])
    yield "Mean", "; ".join(f"{loss:.3f} / {auc:.4f}" for loss, auc in np.mean(figures, axis=0))


def _labelled_tables(data: Path) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name in ("breast_cancer", "wine", "iris", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    targets = {"mushroom": "type", "house_votes": "Class", "zoo": "type", "sachs": 0, "nltcs": 0}
    for name, target in targets.items():
        frame = pd.read_csv(data / f"{name}.csv.gz", dtype=str, keep_default_na=False)
        classes = frame.pop(target or frame.columns[0])
        yield name, frame, classes
    frame = pd.read_csv(data / "continuous/nhanes_adults.csv.gz").dropna(subset="mi")
    yield "nhanes_adults", frame.drop(columns="mi"), frame["mi"]  # a heart attack


def _encoder() -> Any:
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=labels
    )


def _judged(model: Any, rows: pd.DataFrame, classes: pd.Series) -> tuple[float, float]:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(model, rows, classes, cv=folds, method="predict_proba")
    ranked = chances[:, 1] if chances.shape[1] == 2 else chances
    return log_loss(classes, chances), roc_auc_score(classes, ranked, multi_class="ovr")


def _row(figures: Any) -> str:
    return "; ".join(f"{figure:.3f}" for figure in figures)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, density, divergence, classifiers)

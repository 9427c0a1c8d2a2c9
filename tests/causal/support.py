import pandas as pd

import islands
from tests.support import INPUTS, ROOT


def path_of(name):
    """Of a test's own input or else an example, by its name alone."""
    own, example = INPUTS / f"{name}.csv.gz", ROOT / f"examples/{name}.csv"
    return next((each for each in (own, example) if each.exists()), name)


def table(name):
    return pd.read_csv(path_of(name))


def learned(rows, **settings):
    return islands.learn(
        path_of(rows) if isinstance(rows, str) else rows, address="none", **settings
    )


def said(found):
    return " ".join(found.notes)

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import islands
from islands.tables.encode.binning import choose_cuts
from tests.support import blanked, linear_frame


def slow_joint_cuts(frame, bins, narrow):
    numeric = list(frame.select_dtypes("number"))
    cuts = {}
    for name in numeric:
        values = frame[name].dropna().to_numpy()
        cuts[name] = choose_cuts(values, np.ones(len(values)), narrow, "quantile")

    def states(name, own):
        return pd.cut(frame[name], [-np.inf, *own, np.inf], labels=False) if own else frame[name]

    def information(name, own):
        others = (states(other, cuts.get(other)) for other in frame if other != name)
        pairs = (pd.concat([states(name, own), other], axis=1).dropna() for other in others)
        return sum(len(p) * mutual_info_score(*map(p.astype(str).get, p)) for p in pairs)

    for _ in range(narrow - bins):
        for name in numeric:
            fewer = ([cut for cut in cuts[name] if cut != gone] for gone in cuts[name])
            cuts[name] = max(fewer, key=lambda own: round(information(name, own), 6))
    return cuts


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_it_matches_a_slow_twin(gaps):
    frame = blanked(linear_frame(1, 4, rows=64, discrete=1, density=0.8), gaps)
    assert islands.fit(frame, [], binning="joint").cuts == slow_joint_cuts(frame, 3, 8)


def test_it_finds_a_threshold_that_equal_bins_miss():
    rng = np.random.default_rng(0)
    dose = rng.random(2400)
    frame = pd.DataFrame({"dose": dose, "sick": (dose > 0.875) ^ (rng.random(2400) < 0.05)})
    assert islands.fit(frame, [], binning="joint", bins=2).cuts["dose"] == pytest.approx(
        [0.875], abs=0.02
    )


def test_given_cuts_stay_and_a_lone_column_gets_equal_bins():
    frame = linear_frame(0, 3)
    assert islands.fit(frame, [], binning="joint", cuts={"v001": [0]}).cuts["v001"] == [0]
    alone = frame[["v000"]]
    assert islands.fit(alone, [], binning="joint").cuts == islands.fit(alone, [], bins=3).cuts


def test_too_many_columns_are_refused():
    with pytest.raises(islands.InputError, match="the limit is 6,000"):
        islands.inspect(np.random.default_rng(0).random((30, 1001)), binning="joint")

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.slow
def test_another_kind_of_score_drives_the_searches_and_compiles_no_counting(tmp_path):
    methods = ["memetic", "ga", "speciated", "gs", "k2-r"]
    command = [sys.executable, "-m", "tests.scoring.made_up_score", *methods]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    arcs, compiled = json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))
    chain = [[parent, parent + 1] for parent in range(5)]
    assert [arcs[method] for method in ("memetic", "divided", "ga", "gs")] == [chain] * 4
    assert all(arc in chain for method in ("speciated", "k2-r") for arc in arcs[method])
    assert "islands.evolution.memetic.refinement" in compiled
    assert not [module for module in compiled if module.startswith("scoring.discrete")]

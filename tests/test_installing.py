"""Surroundings in which users install the package."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ALARM


def run_python(*arguments, **variables):
    command, environment = [sys.executable, *arguments], os.environ | variables
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_a_users_own_scoring_module_is_named():
    Path("scoring.py").write_text("def accuracy(): ...")
    Path("script.py").write_text(f"import islands\nislands.learn({str(ALARM)!r})")
    last = run_python("script.py").stderr.splitlines()[-1]
    assert f"{Path('scoring.py').absolute()} hides" in last
    assert "Rename" in last


@pytest.mark.slow
def test_it_runs_where_numba_may_write_nowhere():
    """Permissions do not stop root, so this makes numba's own check of each folder fail."""
    program = f"""
from numba.core import caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
from driver.cli import main
main(["learn", {str(ALARM)!r}, "--method=mwst", "--out=out"])
"""
    ended = run_python("-c", program)
    assert ended.returncode == 0, ended.stderr
    assert "set NUMBA_CACHE_DIR" in ended.stderr

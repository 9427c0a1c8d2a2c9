"""Every test runs under the settings that keep Ray on this machine, and in a scratch HOME."""

import os
import secrets
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from islands.cluster.loopback import loopback_environment

SCRATCH = Path(tempfile.mkdtemp(prefix="isl", dir="/tmp"))
os.environ.pop("RAY_ADDRESS", None)
os.environ.update(loopback_environment(SCRATCH))
os.environ.update(ISLANDS_STORE=str(SCRATCH / "jobs"), RAY_AUTH_TOKEN=secrets.token_hex(32))
# The tests' S3 is moto on loopback, and no AWS client may look for a cloud's metadata service.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_ACCESS_KEY_ID="a", AWS_SECRET_ACCESS_KEY="b"
)
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_unconfigure():
    shutil.rmtree(SCRATCH, ignore_errors=True)


@pytest.fixture(scope="session")
def alarm():
    import pandas as pd

    from tests.support import ALARM

    return pd.read_csv(ALARM, dtype=str, keep_default_na=False)


@pytest.fixture
def s3():
    from tests.storage.support import running_s3

    with running_s3() as server:
        yield server


@pytest.fixture
def cli(capsys):
    """Runs `islands` in this process, which is quick, and returns its standard output."""
    from driver.cli import islands as command

    def run(*arguments):
        capsys.readouterr()
        assert not command.main(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

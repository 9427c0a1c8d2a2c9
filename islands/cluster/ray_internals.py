"""What we ask of Ray outside its public API. Whatever a later Ray renames is done without."""

import importlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ray.job_config import JobConfig

_RENAMED = (AttributeError, ImportError, TypeError)


@contextmanager
def constant(name: str, value: object) -> Iterator[None]:
    """Ray reads these from the environment when imported, which the user may have done already."""
    with ExitStack() as undo:
        with suppress(*_RENAMED):
            constants = importlib.import_module("ray._private.ray_constants")
            undo.callback(setattr, constants, name, getattr(constants, name))
            setattr(constants, name, value)
        yield


def forget_token() -> None:
    """Ray reads its token once. Without this, one process can join only Rays that share a token."""
    with suppress(*_RENAMED):
        importlib.import_module("ray._raylet").AuthenticationTokenLoader.instance().reset_cache()


def config_without_working_folder() -> JobConfig:
    """Keeps the user's folder off the workers' path, where a scoring.py would shadow ours."""
    with suppress(*_RENAMED):
        return JobConfig(_client_job=True)
    return JobConfig()


def prepare_shutdown() -> None:
    """`ray.shutdown` imports this, which is slow, and costs nothing while a job is waited for."""
    with suppress(*_RENAMED):
        importlib.import_module("ray.dag.compiled_dag_node")

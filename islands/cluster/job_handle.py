"""Start a job's actor, and call it. It is found by its name, which is the job's id."""

import time
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayActorError, RayTaskError

from islands.cluster.connection import NAMESPACE
from islands.cluster.head import ON_HEAD, answer
from islands.cluster.job_actor import JobActor
from islands.errors import ClusterError

MAX_RESTARTS = 5  # how often Ray restarts the actor after a crash
GONE = object()
_RESTART_SECONDS = 60  # how long a call waits for a restarting actor


class JobHandle:
    def __init__(self, job_id: str) -> None:
        self._job_id = job_id
        self._actor: Any = None

    def launch(self, detached: bool) -> None:
        """Unless it is detached, the actor lives only as long as this handle."""
        actor: Any = ray.remote(JobActor)
        self._actor = actor.options(
            name=self._job_id,
            namespace=NAMESPACE,
            lifetime="detached" if detached else None,
            max_restarts=MAX_RESTARTS,
            max_concurrency=4,
            **ON_HEAD,
        ).remote(self._job_id)

    def ask(self, method: str, *arguments: object) -> Any:
        """Returns GONE if there is no actor. It exits once the job's outcome is in the store."""
        # We retry here because Ray's own retries print a warning when a call meets that exit.
        deadline = time.monotonic() + _RESTART_SECONDS
        while actor := self._find():
            try:
                return answer(getattr(actor, method).remote(*arguments))
            except RayTaskError as error:
                raise ClusterError(
                    f"The coordinator of job {self._job_id} failed: {error.cause!r}"
                ) from error
            except ActorUnavailableError:
                pass
            except RayActorError:
                self._actor = None  # another client may have resumed the job, with a new one
            if time.monotonic() > deadline:
                raise ClusterError(f"The coordinator of job {self._job_id} does not answer.")
            time.sleep(0.05)
        return GONE

    def kill(self) -> None:
        if actor := self._find():
            ray.kill(actor)

    def _find(self) -> Any:
        try:
            self._actor = self._actor or ray.get_actor(self._job_id, NAMESPACE)
        except ValueError:
            return None
        return self._actor

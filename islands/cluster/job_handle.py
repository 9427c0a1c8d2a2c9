"""Start a job's actor, and call it. It is found by its name, which is the job's id."""

import time
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayActorError, RayTaskError

from islands.cluster.connection import NAMESPACE
from islands.cluster.head import ON_HEAD, answer
from islands.cluster.job_actor import JobActor
from islands.errors import ClusterError
from islands.storage.retries import retried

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
        def once() -> Any:
            actor = self._find()
            return answer(getattr(actor, method).remote(*arguments)) if actor else GONE

        def go_on(error: Exception) -> bool:
            away = isinstance(error, RayActorError) and not isinstance(error, RayTaskError)
            if away and not isinstance(error, ActorUnavailableError):
                self._actor = None  # another client may have resumed the job, with a new one
            return away and time.monotonic() < deadline

        deadline = time.monotonic() + _RESTART_SECONDS
        who = f"The coordinator of job {self._job_id}"
        try:
            return retried(once, go_on, pause=0.05)
        except RayTaskError as error:
            raise ClusterError(f"{who} failed: {error.cause!r}") from error
        except RayActorError:
            raise ClusterError(f"{who} does not answer.") from None

    def kill(self) -> None:
        if actor := self._find():
            ray.kill(actor)

    def _find(self) -> Any:
        try:
            self._actor = self._actor or ray.get_actor(self._job_id, NAMESPACE)
        except ValueError:
            return None
        return self._actor

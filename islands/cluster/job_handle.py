"""Give a job to a coordinator, and call that. It is found by the job's id."""

import time
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayActorError, RayTaskError

from islands.cluster import postings, warm
from islands.cluster.head import ON_HEAD, answer, check_connected
from islands.cluster.job_actor import JobActor
from islands.cluster.postings import Posting
from islands.errors import ClusterError
from islands.storage.retries import retried

MAX_RESTARTS = 5  # how often Ray restarts the actor after a crash
GONE = object()
_RESTART_SECONDS = 60  # how long a call waits for a restarting actor
_Actor: Any = ray.remote(max_restarts=MAX_RESTARTS, max_concurrency=8, **ON_HEAD)(JobActor)  # type: ignore[call-overload]


def launch(posting: Posting) -> None:
    """On an idle coordinator, or else a new one."""
    postings.withdraw(posting.job_id)
    prefix = f"coordinator-{posting.family}"
    for actor in filter(None, map(warm.named, warm.names(prefix))):
        with suppress(RayActorError):  # if it had taken the job by then, it comes back with it
            ray.get(actor.claim.remote(posting))
        if postings.actor_of(posting.job_id):
            return
    postings.post(name := warm.new_name(prefix), posting)
    warm.start(_Actor, name, name)


class JobHandle:
    def __init__(self, job_id: str) -> None:
        self._job_id = job_id
        self._actor: Any = None

    def ask(self, method: str, *arguments: object) -> Any:
        """Returns GONE if no actor has the job, as when its outcome is in the store."""

        # We retry here because Ray's own retries print a warning when a call meets an actor's end.
        def once() -> Any:
            was_known, actor = bool(self._actor), self._find()
            if actor and (given := answer(actor.ask.remote(self._job_id, method, *arguments))):
                return given[0]
            self._actor = None  # another client may have resumed the job, with another actor
            return once() if was_known else GONE

        def go_on(error: Exception) -> bool:
            away = isinstance(error, RayActorError) and not isinstance(error, RayTaskError)
            if away and not isinstance(error, ActorUnavailableError):
                self._actor = None
            return away and time.monotonic() < deadline

        check_connected()
        deadline = time.monotonic() + _RESTART_SECONDS
        who = f"The coordinator of job {self._job_id}"
        try:
            return retried(once, go_on, pause=0.05)
        except RayTaskError as error:
            raise ClusterError(f"{who} failed: {error.cause!r}") from error
        except RayActorError:
            raise ClusterError(f"{who} does not answer.") from None

    def kill(self) -> None:
        """The actor sees to that itself, since it may be another job's by the time it hears."""
        while self.ask("is_stored") is not GONE:
            ray.wait([self._actor.abandon.remote(self._job_id)])

    def _find(self) -> Any:
        if self._actor is None and (name := postings.actor_of(self._job_id)):
            self._actor = warm.named(name)
        return self._actor

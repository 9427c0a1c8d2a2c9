"""The coordinator actor: it runs one job at a time, and answers polls beside it.

The search's `Coordinator` lives here, so this is the actor that routes migrants and holds the
optima list.
"""

import threading
from typing import TYPE_CHECKING, Any

import ray

from islands.cluster import postings
from islands.cluster.postings import Posting
from islands.cluster.warm import WarmActor, is_removed, spare_what_is_imported

if TYPE_CHECKING:
    from islands.cluster.running_job import RunningJob


class JobActor(WarmActor):
    """Its holder is a `Posting`. All else is in the store, so Ray can restart it with no client."""

    def __init__(self, idle_seconds: float, name: str) -> None:
        self._name = name
        self._job: RunningJob | None = None
        self._restarted = ray.get_runtime_context().was_current_actor_reconstructed
        super().__init__(idle_seconds, postings.posting_of(name))
        if self._holder:
            self._begin()
        else:  # it died while it was idle
            self._end()

    def ask(self, job_id: str, method: str, *arguments: object) -> list[Any]:
        """The job's answer, alone in a list. That is empty if the job is no longer here."""
        job = self._job
        return [getattr(job, method)(*arguments)] if job and job.id == job_id else []

    def abandon(self, job_id: str) -> None:
        """End at once, unless the job is stored, and so is leaving anyway."""
        with self._turn:
            if (job := self._job) and job.id == job_id and not job.is_stored():
                self._end()

    def _on_claim(self) -> None:
        postings.post(self._name, self._holder)
        self._begin()

    def _begin(self) -> None:
        from islands.cluster.running_job import RunningJob  # a client need not import all that

        spare_what_is_imported()
        self._job = RunningJob(self._holder.job_id, self._holder.family)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        """With no actor, a job can never seem to be running."""
        assert self._job
        self._job.run(self._restarted)
        # A restart has used up some of Ray's patience, and a failure may have left anything behind.
        is_as_new = not self._restarted and self._job.is_stored() and not self._job.has_failed()
        postings.withdraw(self._job.id)
        self._job = None
        if is_as_new:
            self._become_idle()
        else:
            self._end()

    def _is_abandoned(self, holder: Posting) -> bool:
        job = self._job
        is_stored = not job or job.is_stored()
        return bool(holder.client) and not is_stored and is_removed(holder.client)

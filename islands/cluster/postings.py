"""Which coordinator has which job. Ray keeps this, so it lasts as long as the cluster."""

import json
from typing import NamedTuple

from ray.experimental import internal_kv

from islands.cluster.warm import NAMESPACE


class Posting(NamedTuple):
    job_id: str
    family: str  # of the workers that the job may borrow
    client: str  # if the job ends with its client, the id of that one's sign of life


def post(actor: str, posting: Posting) -> None:
    internal_kv._internal_kv_put(actor, json.dumps(posting), namespace=NAMESPACE)
    internal_kv._internal_kv_put(posting.job_id, actor, namespace=NAMESPACE)


def withdraw(job_id: str) -> None:
    for key in filter(None, (job_id, actor_of(job_id))):
        internal_kv._internal_kv_del(key, namespace=NAMESPACE)


def actor_of(job_id: str) -> str:
    """Its name, or nothing. That actor may have died since."""
    return _read(job_id)


def posting_of(actor: str) -> Posting | None:
    posting = Posting(*json.loads(text)) if (text := _read(actor)) else None
    return posting if posting and actor_of(posting.job_id) == actor else None


def _read(key: str) -> str:
    return (internal_kv._internal_kv_get(key, namespace=NAMESPACE) or b"").decode()

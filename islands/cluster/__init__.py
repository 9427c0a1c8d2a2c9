"""Ray as a host, and the jobs that run on it. No other package imports Ray.

`attached.py` (for `learn`) and `client.py` (for `submit`) put a run in the job store. Every change
of a job's state is in `lifecycle.py`. `placement.py` reserves a job's CPUs as one placement group.
A group that waits makes an autoscaler add nodes, but only if all of it can be met, so `capacity.py`
first works out how far the cluster can grow.

Every actor is a `WarmActor`, which belongs to no client and ends after a few idle minutes. Its name
says which jobs it may serve. It also ends if its holder dies, which it learns from a placement
group, since Ray removes one with its maker.

ClerkActor    runs `on_head` calls for all clients, since a `ray://` client is not on the cluster
JobActor      coordinates one job, which holds it. `postings.py` tells a restart which job that was
WorkerActor   hosts a guest: an island, a whole search or a series of tasks. `workers.py` borrows
              it and sends it the kernels. The reservation of CPUs on its node holds it
"""

"""Many episodes: one after another, in a process for each core, or on a Ray cluster.

Only the program that the user started touches the records. Workers send it their journal's lines and ask it
before they spend, so they need no shared disk, and one that dies takes no paid reply with it.
"""

from marketzoo.workers.cluster import local_ray
from marketzoo.workers.jobs import Job, WorkerKind, run_jobs

__all__ = ["Job", "WorkerKind", "local_ray", "run_jobs"]

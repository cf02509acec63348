"""The released name of `marketzoo.workers`."""

from marketzoo.workers import ExecutorName, Job, run_jobs

__all__ = ["ExecutorName", "Job", "run_jobs"]

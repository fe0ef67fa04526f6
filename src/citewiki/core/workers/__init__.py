"""Runs work that needs no vault: in this process, on this machine's cores, or on a cluster."""

from citewiki.core.workers.address import scheduler_host
from citewiki.core.workers.executor import Job, JobExecutor, open_crew
from citewiki.core.workers.pool import Pool, WorkerLostError

__all__ = ["Job", "JobExecutor", "Pool", "WorkerLostError", "open_crew", "scheduler_host"]

"""Runs work that needs no vault: in this process, on this machine's cores, or on a cluster."""

from citewiki.core.workers.address import scheduler_host
from citewiki.core.workers.executor import Job, JobExecutor, open_executor
from citewiki.core.workers.pool import Pool, WorkerLostError

__all__ = ["Job", "JobExecutor", "Pool", "WorkerLostError", "open_executor", "scheduler_host"]

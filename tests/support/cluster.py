"""A real Dask scheduler and workers on the loopback address, each in an empty folder of its own."""

import json
import os
import subprocess
import sys
import time

from distributed import Client


class Cluster:
    def __init__(self, folder, environment):
        self._folder = folder
        self._environment = environment
        self._processes = []
        self.workers = {}
        """The process of each worker, by its id."""

    def __enter__(self):
        file = self._folder / "scheduler.json"
        try:
            options = ("--port", 0, "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
            scheduler = self._start("scheduler", *options)
            while not (file.exists() and file.read_text().endswith("}")):
                assert scheduler.poll() is None, self._log()
                time.sleep(0.1)
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        except BaseException:
            self._stop()
            raise
        self.scheduler = scheduler
        return self

    def __exit__(self, *_):
        self.client.close()
        self._stop()

    def grow_to(self, count, threads=1):
        """Start workers until there are this many. No nanny restarts one that is killed."""
        self.workers = {pid: worker for pid, worker in self.workers.items() if worker.poll() is None}
        options = ("--no-nanny", "--nthreads", threads, "--memory-limit", 0)
        for _ in range(count - len(self.workers)):
            worker = self._start("worker", self.address, *options, "--dashboard-address", "127.0.0.1:0")
            self.workers[worker.pid] = worker
        while len(self.client.nthreads()) != count:
            assert all(worker.poll() is None for worker in self.workers.values()), self._log()
            time.sleep(0.1)

    def _start(self, role, *options):
        folder = self._folder / f"{role}-{len(self._processes)}"
        folder.mkdir()
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard", *options]
        overrides = {
            "DASK_TEMPORARY_DIRECTORY": str(folder),
            "XDG_CONFIG_HOME": str(folder),
            "NO_PROXY": "127.0.0.1",
        }
        inherited = {
            name: value for name, value in os.environ.items() if not name.endswith(("_API_KEY", "_BASE_URL"))
        }
        inherited.pop("CITEWIKI_LOCAL", None)
        with (self._folder / "log").open("ab") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=folder,
                env=inherited | overrides | self._environment,
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process

    def _stop(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _log(self):
        return (self._folder / "log").read_text()

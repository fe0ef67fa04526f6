"""Runs a command once for each of its write points, in a real process that meets a fault there.

Tests call `run_at_each_write`, which starts this file as a program:

    python faults.py FAULT STEP VAULT FOLDER ARGUMENT...

The run with a fault at write N works on FOLDER/N, a copy of the vault, and leaves its output in
FOLDER/N.out. The exit statuses are printed as JSON. The product has no hook: Python's audit events tell
of each write. Processes are forked from a warm one, since starting Python costs more than the command.
"""

import errno
import gc
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from citewiki.interfaces.cli import main

NEEDS_ROOM = ("open", "os.mkdir")
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "subprocess.Popen")


@dataclass
class FaultRun:
    root: Path
    """The copy of the vault, as the run left it."""
    status: int
    output: str


def run_at_each_write(fault, root, folder, *arguments, step=1):
    """Run a command with a "kill", a "ctrl-c" or a "full-disk" at every `step`th write.

    The last of the runs that are returned met no fault.
    """
    command = [sys.executable, __file__, fault, str(step), root, folder, *arguments]
    statuses = json.loads(subprocess.check_output(command).splitlines()[-1])
    runs = []
    for point, status in statuses.items():
        output = (folder / f"{point}.out").read_text("utf-8")
        runs.append(FaultRun(folder / point, status, output))
    return runs


def is_write(event, arguments, root):
    if event == "open":
        return bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)) and str(arguments[0]).startswith(root)
    if event == "os.mkdir":
        return not Path(arguments[0]).exists()
    return event in CHANGES


def _install_fault(fault, point, root, report_pipe):
    counter = itertools.count(1)

    def hook(event, arguments):
        if not is_write(event, arguments, root) or (fault == "full-disk" and event not in NEEDS_ROOM):
            return
        number = next(counter)
        if number == point:
            os.write(report_pipe, b"!")
        if fault == "full-disk" and number >= point:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(arguments[0]))
        if number == point:
            signal.raise_signal({"kill": signal.SIGKILL, "ctrl-c": signal.SIGINT}[fault])

    sys.addaudithook(hook)


def _run_command(root, arguments):
    try:
        main([*arguments, "--json", "--vault", str(root)])
    except SystemExit as system_exit:
        return system_exit.code


def _run_with_fault(fault, point, root, arguments):
    """Return the exit status, and whether the fault was met."""
    read_end, write_end = os.pipe()
    child_id = os.fork()
    if child_id == 0:
        status = 99
        try:
            sys.stdout = root.with_suffix(".out").open("w", buffering=1, encoding="utf-8")
            _install_fault(fault, point, str(root), write_end)
            status = _run_command(root, arguments)
        finally:
            os._exit(status)
    os.close(write_end)
    _, wait_status = os.waitpid(child_id, 0)
    with os.fdopen(read_end, "rb") as pipe:
        return os.waitstatus_to_exitcode(wait_status), bool(pipe.read())


def _main(fault, step, root, folder, *arguments):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.fsync = lambda descriptor: None  # None of these faults loses what is not flushed.
    _run_command(shutil.copytree(root, Path(folder, "warm")), arguments)
    sys.stdout.flush()
    gc.freeze()  # A collection in a child would copy all of the parent's memory.
    statuses = {}
    for point in itertools.count(1, int(step)):
        copy = shutil.copytree(root, Path(folder, str(point)))
        statuses[point], met_fault = _run_with_fault(fault, point, copy, arguments)
        if not met_fault:
            break
    print(json.dumps(statuses))


if __name__ == "__main__":
    _main(*sys.argv[1:])

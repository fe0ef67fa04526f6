"""Runs a command once for each of its write points, in a real process that meets a fault there.

    python faults.py FAULT VAULT FOLDER ARGUMENT...

With FAULT_STEP=K in the environment, only every Kth point is tried.

Run N works on FOLDER/N, a copy of the vault, and leaves its output in FOLDER/N.out. The exit statuses
are printed as JSON. The last run met no fault. The product has no hook: Python's audit events tell
of each write. Processes are forked from a warm one, since starting Python costs more than the command.
"""

import errno
import itertools
import json
import os
import shutil
import signal
import sys
from pathlib import Path

from citewiki.interfaces.cli import main

NEEDS_ROOM = ("open", "os.mkdir")
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "subprocess.Popen")


def is_write(event, arguments, root):
    if event == "open":
        return bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)) and str(arguments[0]).startswith(root)
    if event == "os.mkdir":
        return not Path(arguments[0]).exists()
    return event in CHANGES


def arm(fault, point, root, met):
    counter = itertools.count(1)

    def hook(event, arguments):
        if not is_write(event, arguments, root) or (fault == "full-disk" and event not in NEEDS_ROOM):
            return
        number = next(counter)
        if number == point:
            os.write(met, b"!")
        if fault == "full-disk" and number >= point:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(arguments[0]))
        if number == point:
            signal.raise_signal({"kill": signal.SIGKILL, "ctrl-c": signal.SIGINT}[fault])

    sys.addaudithook(hook)


def run(copy, arguments):
    try:
        main([*arguments, "--json", "--vault", str(copy)])
    except SystemExit as done:
        return done.code


def run_with_fault(fault, point, copy, arguments):
    """The exit status, and whether the fault was met."""
    heard, met = os.pipe()
    if not (child := os.fork()):
        status = 99
        try:
            sys.stdout = copy.with_suffix(".out").open("w", buffering=1, encoding="utf-8")
            arm(fault, point, str(copy), met)
            status = run(copy, arguments)
        finally:
            os._exit(status)
    os.close(met)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with os.fdopen(heard, "rb") as pipe:
        return status, bool(pipe.read())


def each_point(fault, vault, folder, *arguments):
    step = int(os.environ.get("FAULT_STEP", "1"))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    run(shutil.copytree(vault, Path(folder, "warm")), arguments)
    sys.stdout.flush()
    for point in itertools.count(1, step):
        copy = shutil.copytree(vault, Path(folder, str(point)))
        status, met = run_with_fault(fault, point, copy, arguments)
        yield status
        if not met:
            return


if __name__ == "__main__":
    print(json.dumps(list(each_point(*sys.argv[1:]))))

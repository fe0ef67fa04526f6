"""A vault's file names are UTF-8, whatever the locale says."""

import os
import sys


def restart_in_utf8_mode() -> None:
    """Replace this process if Python reads file names in another encoding, which is fixed at its start."""
    if sys.getfilesystemencoding() == "utf-8":
        return
    # Workers inherit the variable. The option holds also where Python is told to ignore variables.
    environment = os.environ | {"PYTHONUTF8": "1"}
    os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], environment)

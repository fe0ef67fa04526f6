"""The command line. It translates arguments, results and errors, and no more."""

from citewiki.cli import adding, asking, browsing, conflicts, exporting, health, setup, tasks, writing
from citewiki.cli.frame import main

__all__ = [
    "adding",
    "asking",
    "browsing",
    "conflicts",
    "exporting",
    "health",
    "main",
    "setup",
    "tasks",
    "writing",
]

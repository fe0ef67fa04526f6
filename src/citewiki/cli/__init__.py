"""The command line. It translates arguments, results and errors, and no more."""

from citewiki.cli import adding, asking, browsing, conflicts, health, setup, tasks, writing
from citewiki.cli.frame import main

__all__ = ["adding", "asking", "browsing", "conflicts", "health", "main", "setup", "tasks", "writing"]

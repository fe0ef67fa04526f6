"""The command line. It translates arguments, results and errors, and no more."""

from citewiki.cli import adding, asking, browsing, health, setup, tasks
from citewiki.cli.frame import main

__all__ = ["adding", "asking", "browsing", "health", "main", "setup", "tasks"]

"""The vault's git repository: one commit for each operation, merged clones, and rewritten history."""

from citewiki.store.git.commands import error_cause, run
from citewiki.store.git.repository import init_repository, stopped_command

__all__ = ["error_cause", "init_repository", "run", "stopped_command"]

"""The vault's git repository: one commit for each operation, merged clones, and rewritten history."""

from citewiki.store.git.commands import (
    commit,
    error_cause,
    identity,
    init_repository,
    repository_config,
    repository_folder,
    run,
    run_for_bytes,
    start_process,
    stopped_command,
    user_name,
)

__all__ = [
    "commit",
    "error_cause",
    "identity",
    "init_repository",
    "repository_config",
    "repository_folder",
    "run",
    "run_for_bytes",
    "start_process",
    "stopped_command",
    "user_name",
]

"""The last step of every commit, and the first of the next command if that was interrupted."""

from citewiki.store import journal
from citewiki.store.vault import Vault


def write_files_and_commit_to_git(vault: Vault) -> list[str]:
    """Move a sealed journal's files into the vault, make the git commit, and return warnings.

    The caller holds the lock. A journal that is not sealed is discarded. One Ctrl-C waits until all files
    are in place, since an editor may be showing them.
    """
    try:
        return journal.finish(vault)
    except KeyboardInterrupt:
        journal.finish(vault)
        raise

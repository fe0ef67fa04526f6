"""The vault, looked at without waiting for a writer or bringing anything up to date."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from citewiki.llm.outbound import Outbound
from citewiki.operations.doctor.checks import Found
from citewiki.store import git, journal
from citewiki.store.access.former_users import MissingUsersError, UserHistory
from citewiki.store.access.roster import read_roster
from citewiki.store.git import pulls
from citewiki.store.history import audit
from citewiki.store.index import Index
from citewiki.store.index.health import find_index_damage
from citewiki.store.privacy import read_privacy
from citewiki.store.schema import load_schema
from citewiki.store.vault import SETTINGS_FILE, VAULT_KEYS, Vault

_LEAST_MEGABYTES, _FEW_MEGABYTES = 20, 500


def folder(vault: Vault) -> Found:
    if pulls.is_half_merged(vault):
        raise pulls.HalfMergedError
    return "ok", str(vault.root)


def schema(vault: Vault) -> Found:
    found = load_schema(vault.root)
    if not (vault.root / vault.layout.schema).exists():
        return "note", f"There is no {vault.layout.schema}, so defaults hold. `citewiki init` writes one."
    return "ok", f"{vault.layout.schema}, with the types {', '.join(found.types)}"


def settings(vault: Vault) -> Found:
    privacy = read_privacy(vault)
    commits = "on" if vault.uses_git else "off"
    if privacy.mask:
        Outbound(vault).masker.masked({"text": "Write to someone@example.org."}, {})
    if ignored := sorted(vault.settings.keys() - VAULT_KEYS):
        return "note", (
            f"{SETTINGS_FILE} sets {', '.join(ignored)}, with no effect. "
            "Mend the spelling, or use `citewiki config`."
        )
    return "ok", f"Commits {commits}, masking {'on' if privacy.mask else 'by source'}"


def users(vault: Vault) -> Found:
    roster = read_roster(vault.root)
    if UserHistory(vault).are_missing(roster):
        if roster.was_emptied:
            return (
                "note",
                "All were removed. To serve it, run `citewiki users add` or `citewiki users reset`.",
            )
        raise MissingUsersError(vault.root)
    if not roster.users:
        return "ok", "None, so the server answers this machine alone"
    return "ok", f"{len(roster.users)}, and the server asks each for a token"


def history(vault: Vault) -> Found:
    repository = vault.root / ".git"
    if vault.settings.get("git") is False or shutil.which("git") is None:
        return "ok", "No commits are made"
    if not repository.exists():
        return "note", "The vault has no repository of its own, so makes no commits. `git init` gives it one."
    if not git.run(vault, "rev-parse", "--git-dir", check=False):
        return "problem", "git cannot open the vault's repository. `git status` there says why."
    if locks := [*repository.glob("*.lock"), *repository.glob("refs/heads/**/*.lock")]:
        return "problem", f"{locks[0]} stops commits. If no git is running, delete it."
    if step := git.stopped_command(vault):
        return "note", f"git is in a {step}, so citewiki makes no commits. Conclude or abort it."
    if (vault.scratch / "uncommitted").exists():
        return "note", "Some changes are saved but not yet in git. The next commit will hold them."
    return "ok", "Each change is a commit"


def index(vault: Vault) -> Found:
    if (vault.scratch / "index.sqlite").exists():
        damage = find_index_damage(vault)
        if damage:
            return (
                "problem",
                f"It cannot be read ({damage}). `citewiki rebuild` makes it anew, with no model.",
            )
        with closing(Index(vault)) as database:
            if database.is_at(audit.heads(vault)):
                return "ok", "Up to date"
    return "note", "It is missing or out of date. The next command makes it anew, with no model."


def disk(vault: Vault) -> Found:
    folders = (vault.root / own for own in (vault.layout.home, "ledger", "text"))
    for place in (vault.root, vault.scratch, *filter(Path.exists, folders)):
        try:
            tempfile.TemporaryFile(dir=place).close()
        except OSError as error:
            return "problem", f"{place} cannot be written to ({error.strerror}). Mend its owner or its disk."
    free = shutil.disk_usage(vault.root).free >> 20
    if free < _FEW_MEGABYTES:
        return "problem" if free < _LEAST_MEGABYTES else "note", f"Only {free} MB are free. Make room."
    return "ok", f"{free / 1024:,.1f} GB free"


def lock(vault: Vault) -> Found:
    try:
        with FileLock(vault.scratch / "lock", blocking=False):
            is_interrupted = journal.is_sealed(vault)
    except Timeout:
        return "note", "Another citewiki is writing, and writers wait for it. If it hangs, end that process."
    if is_interrupted:
        return "note", "A commit was interrupted. `citewiki status` finishes it. Keep .citewiki/ until then."
    return "ok", "Free"

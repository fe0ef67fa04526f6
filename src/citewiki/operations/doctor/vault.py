"""Checks of the vault. They do not wait for a writer, and they bring nothing up to date."""

import shutil
import tempfile
from contextlib import closing

from filelock import FileLock, Timeout

from citewiki.llm.outbound import Outbound
from citewiki.operations.doctor.results import Diagnosis, note, ok, problem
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

_REQUIRED_FREE_MEGABYTES = 20
_RECOMMENDED_FREE_MEGABYTES = 500


def check_folder(vault: Vault) -> Diagnosis:
    if pulls.is_half_merged(vault):
        raise pulls.HalfMergedError
    return ok(str(vault.root))


def check_schema(vault: Vault) -> Diagnosis:
    schema = load_schema(vault.root)
    file_name = vault.layout.schema
    if not (vault.root / file_name).exists():
        return note(f"There is no {file_name}, so the defaults apply. `citewiki init` writes one.")
    return ok(f"{file_name}, with the types {', '.join(schema.types)}")


def check_settings(vault: Vault) -> Diagnosis:
    privacy = read_privacy(vault)
    commits = "on" if vault.uses_git else "off"
    if privacy.mask:
        # Masking a sample raises an error if what masking needs is not installed.
        Outbound(vault).masker.masked({"text": "Write to someone@example.org."}, {})
    unknown_keys = sorted(vault.settings.keys() - VAULT_KEYS)
    if unknown_keys:
        return note(
            f"{SETTINGS_FILE} sets {', '.join(unknown_keys)}, with no effect. "
            "Fix the spelling, or use `citewiki config`."
        )
    masking = "on" if privacy.mask else "by source"
    return ok(f"Commits {commits}, masking {masking}")


def check_users(vault: Vault) -> Diagnosis:
    roster = read_roster(vault.root)
    if UserHistory(vault).are_missing(roster):
        if roster.was_emptied:
            return note("All were removed. To serve it, run `citewiki users add` or `citewiki users reset`.")
        raise MissingUsersError(vault.root)
    if not roster.users:
        return ok("None, so the server answers only this machine")
    return ok(f"{len(roster.users)}, and the server asks each for a token")


def check_history(vault: Vault) -> Diagnosis:
    """Check that git can record each operation."""
    repository = vault.root / ".git"
    if vault.settings.get("git") is False or shutil.which("git") is None:
        return ok("No commits are made")
    if not repository.exists():
        return note("The vault has no repository of its own, so makes no commits. `git init` gives it one.")
    if not git.run(vault, "rev-parse", "--git-dir", check=False):
        return problem("git cannot open the vault's repository. `git status` there says why.")
    lock_files = [*repository.glob("*.lock"), *repository.glob("refs/heads/**/*.lock")]
    if lock_files:
        return problem(f"{lock_files[0]} stops commits. If no git is running, delete it.")
    unfinished_command = git.stopped_command(vault)
    if unfinished_command:
        return note(f"git is in a {unfinished_command}, so citewiki makes no commits. Finish or abort it.")
    if (vault.scratch / "uncommitted").exists():
        return note("Some changes are saved but not yet in git. The next commit will hold them.")
    return ok("Each change is a commit")


def check_index(vault: Vault) -> Diagnosis:
    if (vault.scratch / "index.sqlite").exists():
        damage = find_index_damage(vault)
        if damage:
            return problem(f"It cannot be read ({damage}). `citewiki rebuild` rebuilds it, with no model.")
        with closing(Index(vault)) as index:
            if index.is_at(audit.heads(vault)):
                return ok("Up to date")
    return note("It is missing or out of date. The next command rebuilds it, with no model.")


def check_disk(vault: Vault) -> Diagnosis:
    """Check that the vault's folders can be written to, and that the disk has room."""
    folders = [vault.root, vault.scratch]
    for name in (vault.layout.home, "ledger", "text"):
        if (vault.root / name).exists():
            folders.append(vault.root / name)
    for folder in folders:
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            return problem(f"{folder} cannot be written to ({error.strerror}). Check its owner and its disk.")

    free_megabytes = shutil.disk_usage(vault.root).free // 2**20
    if free_megabytes >= _RECOMMENDED_FREE_MEGABYTES:
        return ok(f"{free_megabytes / 1024:,.1f} GB free")
    message = f"Only {free_megabytes} MB are free. Make room."
    return problem(message) if free_megabytes < _REQUIRED_FREE_MEGABYTES else note(message)


def check_lock(vault: Vault) -> Diagnosis:
    try:
        with FileLock(vault.scratch / "lock", blocking=False):
            was_interrupted = journal.is_sealed(vault)
    except Timeout:
        return note("Another citewiki is writing, and writers wait for it. If it hangs, end that process.")
    if was_interrupted:
        return note("A commit was interrupted. `citewiki status` finishes it. Keep .citewiki/ until then.")
    return ok("Free")

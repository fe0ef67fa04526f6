"""One git commit for each operation, which holds citewiki's changes alone.

It is built in a git index of its own, so what the user has staged stays staged.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress

from citewiki.store import ledger, withheld
from citewiki.store.disk import flush_folder, write_atomically, write_durably
from citewiki.store.git.commands import caching_config, error_cause, repository_config, run
from citewiki.store.git.repository import has_repository, identity_options, repository_folder, stopped_command
from citewiki.store.vault import COPIES, Vault

_MOST_LOOSE_OBJECTS = 500
_MOST_LOOSE_KILOBYTES = 4_000
_MOST_PACKS = 12
_STAGE = ("update-index", "--add", "--remove", "-z", "--stdin")
_UNSTAGE = ("update-index", "--force-remove", "-z", "--stdin")


@caching_config()
def commit_paths(vault: Vault, paths: Iterable[str], message: str) -> list[str]:
    """Commit these paths, and return warnings. While git is off or failing, they wait for the next commit."""
    backlog = vault.scratch / "uncommitted"
    write_durably(backlog, "".join(f"\0{path}" for path in paths).encode(), append=True)
    flush_folder(backlog.parent)
    withheld.note_files(vault, {})
    if not vault.uses_git or not has_repository(vault):
        return []
    waiting_paths = set(backlog.read_bytes().decode(errors="replace").split("\0"))
    # Without this file, an earlier backlog may have been deleted with its folder.
    backlog_is_complete = vault.scratch / "committed"
    try:
        if not (backlog_is_complete.exists() or stopped_command(vault)):
            waiting_paths |= _find_missed_paths(vault, waiting_paths)
            write_atomically(backlog, "\0".join(waiting_paths).encode())
            backlog_is_complete.touch()
        _commit(vault, {path for path in waiting_paths if not (vault.root / path).is_dir()}, message)
    except subprocess.CalledProcessError as error:
        return [
            f"The wiki is saved, but git failed ({error_cause(error)}). "
            f"{_advice_on_filters(vault, error)}The next commit will hold what it missed."
        ]
    _flush_repository(vault, since=backlog.stat().st_mtime_ns)
    backlog.unlink()
    _pack_loose_objects(vault)
    return []


def _commit(vault: Vault, paths: set[str], message: str) -> None:
    withheld_paths = withheld.withheld_files(vault)
    listing = _listing(paths - withheld_paths - _ignored_paths(vault, paths))
    if any(path.endswith(".gitattributes") for path in paths):
        # Git would not read a file again that has not changed, though new attributes store it differently.
        run(vault, *_UNSTAGE, stdin=listing)
    _untrack(vault, withheld_paths)
    if stopped_command(vault):  # The commit that concludes the merge will hold them.
        run(vault, *_STAGE, stdin=listing)
        return

    private_index = str(vault.scratch / "journal" / f"git-index-{os.getpid()}")
    head = run(vault, "rev-parse", "--quiet", "--verify", "HEAD", check=False)
    run(vault, "read-tree", head or "--empty", index=private_index)
    _untrack(vault, withheld_paths, private_index)
    run(vault, *_STAGE, stdin=listing, index=private_index)
    # Each object is HEAD's or was just written, and looking for them all doubles this step in a large wiki.
    tree = run(vault, "write-tree", "--missing-ok", index=private_index)
    if not head or tree != run(vault, "rev-parse", f"{head}^{{tree}}"):
        identity = identity_options(vault)
        parents = ("-p", head) if head else ()
        commit_id = run(
            vault, *identity, "commit-tree", "--no-gpg-sign", tree, *parents, stdin=message + "\n"
        )
        run(vault, *identity, "update-ref", "-m", "citewiki", "HEAD", commit_id, head)
    run(vault, *_STAGE, stdin=listing)


def _listing(paths: set[str]) -> str:
    return "".join(f"{path}\0" for path in sorted(paths))


def _untrack(vault: Vault, paths: set[str], index: str = "") -> None:
    """Git may know a file from before it held a credential, and would then take no notice of ignoring it."""
    if paths:
        run(vault, *_UNSTAGE, stdin=_listing(paths), index=index)


def _ignored_paths(vault: Vault, paths: set[str]) -> set[str]:
    """Return the paths that match an ignore rule, and are not tracked."""
    # To tell that a path is tracked, git goes through its whole index. So the first round leaves only few.
    for options in (["--no-index"], []):
        if paths:
            output = run(
                vault, "check-ignore", *options, "-z", "--stdin", stdin="\0".join(paths), check=False
            )
            paths = paths.intersection(output.split("\0"))
    return paths


def _find_missed_paths(vault: Vault, waiting_paths: set[str]) -> set[str]:
    """Return the generated files that differ from git's, if the ledger shows that a commit was missed."""
    records = {path for path in _changed_paths(vault, "ledger") if ledger.is_ledger_path(path)}
    if records.issubset(waiting_paths):
        return set()
    missed_paths = records | _changed_paths(vault, "text", COPIES)
    for path in _changed_paths(vault, "*.md"):
        if vault.layout.is_page(path):
            data = vault.read(path)
            if data is None or b"\ncitewiki: " in data:
                missed_paths.add(path)
    return missed_paths


def _changed_paths(vault: Vault, *patterns: str) -> set[str]:
    output = run(vault, "ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", *patterns)
    return set(output.split("\0")) - {""}


def _advice_on_filters(vault: Vault, error: subprocess.CalledProcessError) -> str:
    if b"filter" not in error.stderr:
        return ""
    filters = [key for key in repository_config(vault).overrides if key.startswith("filter.")]
    if not filters:
        return ""
    return (
        f"citewiki runs no program from the vault's git config, which sets {', '.join(filters)}. "
        "If you trust them, set them with `git config --global`. "
    )


def _flush_repository(vault: Vault, *, since: int) -> None:
    """Git flushes its files, but not the folders into which it renames them."""
    repository = repository_folder(vault)
    objects = repository / "objects"
    for folder in (*objects.glob("??"), objects, repository / "refs" / "heads", repository):
        with suppress(FileNotFoundError):  # The user's own `git gc` removes empty folders.
            if folder.stat().st_mtime_ns >= since:
                flush_folder(folder)


def _pack_loose_objects(vault: Vault) -> None:
    """Pack loose objects once there are many. Unlike `git gc`, this deletes nothing and expires no reflog.

    A failure costs only disk space, and the next commit tries again.
    """
    counts = {}
    for line in run(vault, "count-objects", "-v", check=False).splitlines():
        name, _, number = line.partition(": ")
        if number.isdecimal():
            counts[name] = int(number)
    # Each commit stores the listings of its folders, so with a fixed size a large wiki would pack every time.
    most_kilobytes = max(_MOST_LOOSE_KILOBYTES, counts.get("size-pack", 0) // 4)
    if counts.get("count", 0) < _MOST_LOOSE_OBJECTS and counts.get("size", 0) < most_kilobytes:
        return
    # Git sorts the versions of a file together, so a wider search for deltas finds next to nothing.
    options = ["-d", "-l", "-n", "-q", "--window=2"]
    # Only loose objects are packed as a rule, so that the time does not grow with the history.
    if counts.get("packs", 0) >= _MOST_PACKS:
        options += ["-a", "--keep-unreachable"]
    no_deltas_of_large_files = ("-c", "core.bigFileThreshold=16m")
    run(vault, *no_deltas_of_large_files, "repack", *options, check=False)

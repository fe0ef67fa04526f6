"""One git commit for each operation, holding citewiki's changes alone.

It is built in an index of its own, so what the user has staged stays staged. Every call to git in a vault
goes through this module, and runs no hook and no program that the vault's git config names.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from citewiki.store import ledger, withheld
from citewiki.store.disk import flush_folder, write_atomically, write_durably
from citewiki.store.git import safe_config
from citewiki.store.vault import COPIES, Vault

# By default git flushes neither new objects nor refs. A batch costs one flush for all of its objects.
_DURABILITY = {"core.fsync": "objects,reference,index", "core.fsyncMethod": "batch"}
_MOST_LOOSE_OBJECTS, _MOST_LOOSE_KILOBYTES, _MOST_PACKS = 500, 4_000, 12
_STAND_IN = ("-c", "user.name=citewiki", "-c", "user.email=citewiki@localhost")
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
}
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")


def init_repository(vault: Vault) -> list[str]:
    """Make a repository, unless the vault lies in one. Returns what the user should know."""
    if shutil.which("git") is None:
        return ["git is not installed, so the wiki keeps no history. Install it and run `git init` here."]
    if (vault.root / ".git").exists():
        return []
    if run(vault, "rev-parse", "--git-dir", check=False):
        return ["The vault lies inside another git repository, so citewiki makes no commits."]
    try:
        run(vault, "init", "--quiet")
    except subprocess.CalledProcessError as error:
        return [
            f"git failed ({error_cause(error)}), so the wiki keeps no history. "
            "Once git works, run `git init` here."
        ]
    return []


def user_name(vault: Vault) -> str:
    return run(vault, "config", "user.name", check=False) if shutil.which("git") else ""


def identity(vault: Vault) -> tuple[str, ...]:
    """Options that name a committer, for a user who has told git of none."""
    known = run(vault, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT", check=False)
    return () if known else _STAND_IN


def stopped_command(vault: Vault) -> str:
    """The git command that has stopped halfway in the vault's own repository, if any."""
    folder = repository_folder(vault)
    return next((step for name, step in _UNDER_WAY.items() if (folder / name).exists()), "")


def repository_folder(vault: Vault) -> Path:
    folder = vault.root / ".git"
    if folder.is_file():
        return vault.root / folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    return folder


def error_cause(error: Exception) -> str:
    said = getattr(error, "stderr", b"").decode(errors="replace").strip()
    if not said and isinstance(error, subprocess.CalledProcessError):
        return f"exit status {error.returncode}"
    return (said or str(error)).splitlines()[0]


def commit(vault: Vault, paths: Iterable[str], message: str) -> list[str]:
    """While git is off, missing or failing, the paths wait for the next commit. Returns warnings."""
    backlog = vault.scratch / "uncommitted"
    write_durably(backlog, "".join(f"\0{path}" for path in paths).encode(), append=True)
    flush_folder(backlog.parent)
    withheld.note_files(vault, {})
    if not vault.uses_git or not (vault.root / ".git").exists():
        return []
    waiting = set(backlog.read_bytes().decode(errors="replace").split("\0"))
    is_listed = vault.scratch / "committed"  # Without it, the backlog may have gone with its folder.
    try:
        if not (is_listed.exists() or stopped_command(vault)):
            waiting |= _missed(vault, waiting)
            write_atomically(backlog, "\0".join(waiting).encode())
            is_listed.touch()
        _commit(vault, {path for path in waiting if not (vault.root / path).is_dir()}, message)
    except subprocess.CalledProcessError as error:
        return [
            f"The wiki is saved, but git failed ({error_cause(error)}). "
            f"{_advice_on_filters(vault, error)}The next commit will hold what it missed."
        ]
    _flush_repository(vault, since=backlog.stat().st_mtime_ns)
    backlog.unlink()
    _pack(vault)
    return []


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


def _pack(vault: Vault) -> None:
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
    # Only loose objects are packed as a rule, so that the time does not grow with the history.
    everything = ("-a", "--keep-unreachable") if counts.get("packs", 0) >= _MOST_PACKS else ()
    no_deltas_of_large_files = ("-c", "core.bigFileThreshold=16m")
    # Git sorts the versions of a file together, so a wider search for deltas finds next to nothing.
    options = ("-d", "-l", "-n", "-q", "--window=2")
    run(vault, *no_deltas_of_large_files, "repack", *options, *everything, check=False)


def _missed(vault: Vault, waiting: set[str]) -> set[str]:
    """The generated files that differ from git's, if the ledger shows that a commit was missed."""

    def changed(*folders: str) -> set[str]:
        options = ("-z", "--modified", "--others", "--exclude-standard")
        return set(run(vault, "ls-files", *options, "--", *folders).split("\0")) - {""}

    records = set(filter(ledger.is_ledger_path, changed("ledger")))
    if not records - waiting:
        return set()
    pages = {path for path in changed("*.md") if vault.layout.is_page(path)}
    generated = {path for path in pages if (data := vault.read(path)) is None or b"\ncitewiki: " in data}
    return records | changed("text", COPIES) | generated


def _commit(vault: Vault, paths: set[str], message: str) -> None:
    kept_out = withheld.withheld_files(vault)
    listing = "".join(f"{path}\0" for path in sorted(paths - kept_out - _ignored(vault, paths)))
    stage = ("update-index", "--add", "--remove", "-z", "--stdin")
    if any(path.endswith(".gitattributes") for path in paths):
        # Git would not read a file again that has not changed, though new attributes store it differently.
        run(vault, "update-index", "--force-remove", "-z", "--stdin", feed=listing)
    _untrack(vault, kept_out)
    if stopped_command(vault):  # The commit that concludes the merge will hold them.
        run(vault, *stage, feed=listing)
        return
    index = str(vault.scratch / "journal" / f"git-index-{os.getpid()}")
    head = run(vault, "rev-parse", "--quiet", "--verify", "HEAD", check=False)
    run(vault, "read-tree", head or "--empty", index=index)
    _untrack(vault, kept_out, index)
    run(vault, *stage, feed=listing, index=index)
    # Each object is HEAD's or was just written, and looking for them all doubles this step in a large wiki.
    tree = run(vault, "write-tree", "--missing-ok", index=index)
    if not head or tree != run(vault, "rev-parse", f"{head}^{{tree}}"):
        who, parents = identity(vault), ("-p", head) if head else ()
        made = run(vault, *who, "commit-tree", "--no-gpg-sign", tree, *parents, feed=message + "\n")
        run(vault, *who, "update-ref", "-m", "citewiki", "HEAD", made, head)
    run(vault, *stage, feed=listing)


def _untrack(vault: Vault, paths: set[str], index: str = "") -> None:
    """Git may know a file from before it held a credential, and would then take no notice of ignoring it."""
    if paths:
        run(
            vault,
            "update-index",
            "--force-remove",
            "-z",
            "--stdin",
            feed="\0".join(paths) + "\0",
            index=index,
        )


def _ignored(vault: Vault, paths: set[str]) -> set[str]:
    """To tell that a path is tracked, git goes through its whole index. So only few are asked about."""
    for options in (["--no-index"], []):
        if paths:
            said = run(vault, "check-ignore", *options, "-z", "--stdin", feed="\0".join(paths), check=False)
            paths = paths.intersection(said.split("\0"))
    return paths


def run(vault: Vault, *arguments: str, feed: str | bytes = "", index: str = "", check: bool = True) -> str:
    return (
        run_for_bytes(vault, *arguments, feed=feed, index=index, check=check).decode(errors="replace").strip()
    )


def run_for_bytes(
    vault: Vault, *arguments: str, feed: str | bytes = "", index: str = "", check: bool = True
) -> bytes:
    try:
        command, environment = _safe_command(vault, arguments)
        if index:
            environment["GIT_INDEX_FILE"] = index
        data = feed if isinstance(feed, bytes) else feed.encode(errors="replace")
        return _execute(vault, command, environment, data)
    except subprocess.CalledProcessError as error:
        if check:
            raise
        output: bytes = error.stdout
        return output


def start_process(vault: Vault, *arguments: str) -> subprocess.Popen[bytes]:
    """A command that answers one request after another."""
    command, environment = _safe_command(vault, arguments)
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=vault.root, env=environment, stdin=pipe, stdout=pipe)


def repository_config(vault: Vault) -> safe_config.RepositoryConfig:
    """It is read anew for each call, since it may include other files on some branches only."""
    try:
        return safe_config.parse(_execute(vault, ["git", *safe_config.LIST_COMMAND], _environment(), b""))
    except subprocess.CalledProcessError as error:
        error.stdout = b""  # A part of the listing must not pass for the output of the caller's command.
        raise


def _safe_command(vault: Vault, arguments: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """Return the command line and the environment for one call."""
    command, environment = ["git"], _environment()
    for key, value in (safe_config.ALWAYS | _DURABILITY).items():
        command += ["-c", f"{key}={value}"]
    # `-c` would cut a key at an equals sign, which the name of a filter may hold.
    for number, (key, value) in enumerate(repository_config(vault).overrides.items()):
        variable = f"CITEWIKI_GIT_OVERRIDE_{number}"
        environment[variable] = value
        command.append(f"--config-env={key}={variable}")
    return [*command, *arguments], environment


def _execute(vault: Vault, command: list[str], environment: dict[str, str], feed: bytes) -> bytes:
    """A git that cannot be started fails like one that exits with an error."""
    try:
        return subprocess.run(
            command,
            cwd=vault.root,
            env=environment,
            input=feed,
            capture_output=True,
            check=True,
            start_new_session=True,  # Ctrl-C must not kill git while it holds its own locks.
        ).stdout
    except OSError as error:
        raise subprocess.CalledProcessError(127, command, b"", str(error).encode(errors="replace")) from error


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    return kept | safe_config.ENVIRONMENT

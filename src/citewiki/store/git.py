"""One git commit for each operation, holding citewiki's changes alone.

It is built in an index of its own, so what the user has staged stays staged. No hook runs.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable

from citewiki.store.vault import Vault

_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_STAND_IN = ("-c", "user.name=citewiki", "-c", "user.email=citewiki@localhost")
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def start(vault: Vault) -> list[str]:
    """Make a repository, unless the vault lies in one. Returns what the user should know."""
    if shutil.which("git") is None:
        return ["git is not installed, so the wiki keeps no history. Install it and run `git init` here."]
    if (vault.root / ".git").exists():
        return []
    if _git(vault, "rev-parse", "--git-dir", check=False):
        return ["The vault lies inside another git repository, so citewiki makes no commits."]
    _git(vault, "init", "--quiet")
    return []


def commit(vault: Vault, paths: Iterable[str], message: str) -> list[str]:
    """While git is off, missing or failing, the paths wait for the next commit. Returns warnings."""
    backlog = vault.scratch / "uncommitted"
    with backlog.open("ab") as file:
        file.write("".join(f"\0{path}" for path in paths).encode())
    if not vault.uses_git or not (vault.root / ".git").exists():
        return []
    waiting = set(backlog.read_bytes().decode(errors="replace").split("\0"))
    try:
        _commit(vault, {path for path in waiting if not (vault.root / path).is_dir()}, message)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        cause = (getattr(error, "stderr", None) or str(error)).strip().splitlines()[0]
        return [f"The wiki is saved, but git failed ({cause}). The next commit will hold what it missed."]
    backlog.unlink()
    return []


def _commit(vault: Vault, paths: set[str], message: str) -> None:
    ignored = _git(vault, "check-ignore", "-z", "--stdin", feed="\0".join(paths), check=False)
    listing = "".join(f"{path}\0" for path in sorted(paths - set(ignored.split("\0"))))
    stage = ("update-index", "--add", "--remove", "-z", "--stdin")
    index = str(vault.scratch / "journal" / f"git-index-{os.getpid()}")
    head = _git(vault, "rev-parse", "--quiet", "--verify", "HEAD", check=False)
    _git(vault, "read-tree", head or "--empty", index=index)
    _git(vault, *stage, feed=listing, index=index)
    tree = _git(vault, "write-tree", index=index)
    if not head or tree != _git(vault, "rev-parse", f"{head}^{{tree}}"):
        known = _git(vault, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT", check=False)
        identity, parents = () if known else _STAND_IN, ("-p", head) if head else ()
        made = _git(vault, *identity, "commit-tree", "--no-gpg-sign", tree, *parents, feed=message + "\n")
        _git(vault, *identity, "update-ref", "-m", "citewiki", "HEAD", made, head)
    _git(vault, *stage, feed=listing)


def _git(vault: Vault, *arguments: str, feed: str = "", index: str = "", check: bool = True) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    done = subprocess.run(
        ["git", *_OPTIONS, *arguments],
        cwd=vault.root,
        env=environment | ({"GIT_INDEX_FILE": index} if index else {}),
        input=feed,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=check,
        start_new_session=True,  # Ctrl-C must not kill git while it holds its own locks.
    )
    return done.stdout.strip()

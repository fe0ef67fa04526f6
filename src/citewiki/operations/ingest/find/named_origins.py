"""Recording what the user names, and keeping an ingest that names nothing inside the vault."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from citewiki.operations.ingest.arguments import Upload
from citewiki.operations.ingest.find.addresses import as_address, without_login
from citewiki.operations.ingest.find.inputs import Address, History, Input, LocalFile, SlackFolder
from citewiki.operations.ingest.find.run import list_inputs
from citewiki.operations.ingest.find.slack_folders import with_slack_folders
from citewiki.operations.ingest.results import Notice, Report, Skipped
from citewiki.store.access.named_origins import NamedOrigins
from citewiki.store.access.roster import BadHostError, host_entry, read_roster
from citewiki.store.vault import Vault

Listed = Input | Upload | Report


def record_named(
    vault: Vault, targets: Sequence[str | os.PathLike[str] | Upload], found: Iterable[Listed]
) -> list[Notice]:
    """Let later runs follow the user's targets, and the inputs that were found for them."""
    places: list[str | Path] = []
    projects: set[Path] = set()
    for target in targets:
        if not isinstance(target, Upload) and not as_address(os.fspath(target)):
            places.append(Path(target).expanduser().absolute())
    for item in with_slack_folders(list(found)):
        if isinstance(item, SlackFolder):
            places.append(item.folder)
        elif isinstance(item, LocalFile):
            places.append(item.path)
            if item.project:
                projects.add(item.project)
        elif isinstance(item, History):
            places.append(item.repository / ".git")
        elif isinstance(item, Address) and _may_fetch(vault, item.url):
            places.append(without_login(item.url))
    named = NamedOrigins(vault)
    try:
        named.add(places)
        named.add(projects, "project")
    except OSError as error:
        cause = f"{named.file} cannot be written ({error.strerror})"
        return [Notice(f"{cause}, so `refresh` will not look at these sources. Make its folder writable.")]
    return []


def allowed_inboxes(vault: Vault) -> tuple[list[Path], list[Skipped]]:
    """Return the vault's folders of sources, and a report of each that is a link to an unnamed place."""
    named = NamedOrigins(vault)
    allowed, skipped = [], []
    for inbox in vault.inboxes:
        if named.allows(inbox):
            allowed.append(inbox)
        else:
            target = str(inbox.resolve())
            reason = f"it is a link out of the vault. To allow it, run {command_line('ingest', target)}"
            skipped.append(Skipped(inbox.relative_to(vault.root).as_posix(), reason))
    return allowed, skipped


def list_inboxes(vault: Vault) -> list[Listed]:
    """List what an ingest with no path reads. The vault's layout may name a file that lists addresses."""
    inboxes, skipped = allowed_inboxes(vault)
    named = NamedOrigins(vault)
    found: list[Listed] = [*skipped]
    for item in list_inputs(vault, inboxes):
        if isinstance(item, Address) and not named.allows(address := without_login(item.url)):
            way_out = f"To allow it, run {command_line('ingest', address)}"
            found.append(Skipped(address, f"it was not named on this machine. {way_out}"))
        else:
            found.append(item)
    return found


def command_line(*words: str) -> str:
    """The words may come from a stranger's vault, and the command may be pasted into a shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"`citewiki {join(words)}`"


def _may_fetch(vault: Vault, address: str) -> bool:
    """A user of the server cannot allow more than the admin has."""
    try:
        return vault.actor is None or host_entry(address) in read_roster(vault.root).hosts
    except BadHostError:
        return False

"""Recording what the user names, and keeping an ingest that names nothing inside the vault."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from citewiki.operations.ingest.arguments import Target, Upload
from citewiki.operations.ingest.find.addresses import as_address, without_login
from citewiki.operations.ingest.find.inputs import Address, GitHistory, Listed, LocalFile, SlackFolder
from citewiki.operations.ingest.find.run import list_inputs
from citewiki.operations.ingest.find.slack_folders import with_slack_folders
from citewiki.operations.ingest.results import Notice, Skipped
from citewiki.store.access.named_origins import NamedOrigins
from citewiki.store.access.roster import BadHostError, host_entry, read_roster
from citewiki.store.vault import Vault


def record_named(vault: Vault, targets: Sequence[Target], inputs: Sequence[Listed]) -> list[Notice]:
    """Allow later runs to read the user's targets, and the inputs that were found for them."""
    places: list[str | Path] = []
    projects: set[Path] = set()
    for target in targets:
        if not isinstance(target, Upload) and not as_address(os.fspath(target)):
            places.append(Path(target).expanduser().absolute())
    for item in with_slack_folders(inputs):
        if isinstance(item, SlackFolder):
            places.append(item.folder)
        elif isinstance(item, LocalFile):
            places.append(item.path)
            if item.project:
                projects.add(item.project)
        elif isinstance(item, GitHistory):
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
    allowed = []
    skipped = []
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
    items: list[Listed] = [*skipped]
    for item in list_inputs(vault, inboxes):
        address = without_login(item.url) if isinstance(item, Address) else None
        if address and not named.allows(address):
            way_out = f"To allow it, run {command_line('ingest', address)}"
            items.append(Skipped(address, f"it was not named on this machine. {way_out}"))
        else:
            items.append(item)
    return items


def command_line(*words: str) -> str:
    """Return a command for a message, quoted so that a stranger's words are safe to paste into a shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"`citewiki {join(words)}`"


def _may_fetch(vault: Vault, address: str) -> bool:
    """A user of the server cannot allow more than the admin has."""
    try:
        return vault.actor is None or host_entry(address) in read_roster(vault.root).hosts
    except BadHostError:
        return False

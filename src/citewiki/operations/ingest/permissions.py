"""What a user may ask to have ingested."""

import os
from collections.abc import Sequence

from citewiki.core.roles import ForbiddenError, checked_name, require, require_group
from citewiki.operations.ingest.arguments import Upload
from citewiki.operations.ingest.find.addresses import as_address
from citewiki.store.vault import Vault


def check_targets(vault: Vault, targets: Sequence[str | os.PathLike[str] | Upload]) -> None:
    """The refusal is the same for every path, so that it does not tell which ones exist."""
    if not targets:
        require(vault.actor, "admin", "ingest of what changed in raw/")
    paths = [own for own in targets if not isinstance(own, Upload) and not as_address(os.fspath(own))]
    if paths and vault.actor:
        raise ForbiddenError("A user names no path on the server. Upload the file, or give a web address.")


def checked_access(vault: Vault, group: str | None) -> str | None:
    """An empty group is an error, since a variable that a script left unset must not open anything."""
    if group is not None:
        require_group(vault.actor, group := checked_name("group", group))
    return group

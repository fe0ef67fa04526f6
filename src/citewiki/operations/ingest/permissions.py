"""What a user of the server may ask to have ingested."""

import os
from collections.abc import Sequence

from citewiki.core.roles import ForbiddenError, checked_name, require, require_group
from citewiki.operations.ingest.arguments import Target, Upload
from citewiki.operations.ingest.find.addresses import as_address
from citewiki.store.vault import Vault


def check_targets(vault: Vault, targets: Sequence[Target]) -> None:
    """Refuse a user's paths. The error is the same for every path, so that it does not tell which exist."""
    if not targets:
        require(vault.actor, "admin", "ingest of what changed in raw/")
    for target in targets:
        is_path = not isinstance(target, Upload) and not as_address(os.fspath(target))
        if is_path and vault.actor:
            raise ForbiddenError(
                "A user cannot name a path on the server. Upload the file, or give a web address."
            )


def checked_access(vault: Vault, group: str | None) -> str | None:
    """Return the group if the user may close a source to it.

    An empty group is an error, since a variable that a script left unset must not open anything.
    """
    if group is None:
        return None
    group = checked_name("group", group)
    require_group(vault.actor, group)
    return group

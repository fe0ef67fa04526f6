"""What the user allowed when they started the server."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from citewiki.core.roles import ForbiddenError
from citewiki.operations.ingest.find.addresses import as_address, listed_addresses
from citewiki.store.vault import Vault
from citewiki.wiki import ServerWiki, Wiki

_NO_FETCHING = "This server fetches no address. The user can allow that by starting it with --allow-fetch."


@dataclass(frozen=True)
class Policy:
    root: Path
    read_only: bool = False
    folders: tuple[Path, ...] = ()
    """Resolved. Files may be ingested from these and from the vault."""
    may_fetch: bool = False
    choice: dict[str, Any] = field(default_factory=dict)
    """The model's options."""

    def open(self, user: str | None) -> Wiki:
        """Open the wiki for one request, so that changed rights and settings apply at once."""
        session = Wiki(self.root, user=user, **self.choice).session
        return ServerWiki(session.for_mcp_client())

    def check_inboxes(self) -> None:
        """What an ingest with no path reads may be a link too."""
        for inbox in Vault(self.root).inboxes:
            self.target(str(inbox), None)

    def target(self, name: str, user: str | None) -> str:
        """An address, or the real path of a file or folder. A refusal does not tell what exists."""
        if as_address(name):
            if not self.may_fetch:
                raise ForbiddenError(_NO_FETCHING)
            return name
        if user:
            raise ForbiddenError("A user names no path on the server. Give the content as `text`.")
        path = self._resolved(name)
        if path is None or not any(map(path.is_relative_to, (self.root, *self.folders))):
            allowed = ", ".join(map(str, (self.root, *self.folders)))
            raise ForbiddenError(
                f"{name!r} is, or leads, outside the folders that this server may read: {allowed}. "
                "Give its content as `text`, or ask the user to start the server with --allow FOLDER."
            )
        if not self.may_fetch and listed_addresses(path):
            raise ForbiddenError(f"{name!r} lists addresses. {_NO_FETCHING}")
        return str(path)

    def _resolved(self, name: str) -> Path | None:
        """Even to look at a network share is to contact it."""
        if "\0" in name or name.replace("\\", "/").startswith("//"):
            return None
        return Path(os.path.realpath(self.root / os.path.expanduser(name)))  # noqa: PTH111 - never raises

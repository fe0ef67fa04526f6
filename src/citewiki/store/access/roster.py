"""A vault's users, their tokens, and the hosts that they may have fetched.

This roster is kept beside the config of whoever runs the server. A vault may come from anyone, and
`.citewiki/` may be deleted at any time, so neither can say who is let in.
"""

import difflib
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from citewiki.core.errors import CitewikiError
from citewiki.core.records.ids import derive_id, sha256
from citewiki.core.roles import Actor, Role
from citewiki.store.codec import encode_file, load
from citewiki.store.config import config_file
from citewiki.store.disk import write_atomically
from citewiki.text.escaping import file_name


class UnknownUserError(CitewikiError):
    code = "unknown-user"

    def __init__(self, name: str, roster: "Roster") -> None:
        similar = difflib.get_close_matches(name, roster.users, n=1)
        advice = f"Did you mean '{similar[0]}'?" if similar else "`citewiki users list` shows who there is."
        super().__init__(f"There is no user '{name}'. {advice}")


class BadHostError(CitewikiError):
    code = "bad-host"


@dataclass(frozen=True)
class Token:
    sha256: str
    """A token is 256 random bits, so a slow or salted hash would add nothing."""
    issued: datetime
    expires: datetime | None = None

    @property
    def id(self) -> str:
        return self.sha256[:8]

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires.astimezone() <= datetime.now(UTC)


@dataclass(frozen=True)
class Member:
    role: Role
    groups: tuple[str, ...] = ()
    tokens: tuple[Token, ...] = ()


@dataclass
class Roster:
    users: dict[str, Member] = field(default_factory=dict)
    hosts: list[str] = field(default_factory=list)
    reset_entries: list[str] = field(default_factory=list)
    """The audit entries that added users whom `users reset` has given up."""
    was_emptied: bool = False
    """The last removal of a user left none, so that none are lost."""

    def member(self, name: str) -> Member:
        if name not in self.users:
            raise UnknownUserError(name, self)
        return self.users[name]

    def actor(self, name: str) -> Actor:
        member = self.member(name)
        return Actor(name, member.role, frozenset(member.groups))

    def holder(self, digest: str) -> str | None:
        """Return the user whose valid token has this hash."""
        for name, member in self.users.items():
            if any(token.sha256 == digest and not token.has_expired for token in member.tokens):
                return name
        return None


def token_digest(token: str) -> str:
    return sha256(token.strip().encode(errors="replace"))


def host_entry(address: str) -> str:
    """Return how the roster names an address's host: with the port, unless that is the scheme's usual one."""
    import httpx2

    try:
        url = httpx2.URL(address.strip() if "://" in address else f"https://{address.strip()}")
        entry = url.netloc.decode().lower()
    except (httpx2.InvalidURL, ValueError):
        entry = ""
    if not re.fullmatch(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d+)?", entry):
        raise BadHostError(f"'{address}' names no one host. Write example.org, or example.org:8080.")
    return entry


def roster_file(root: Path) -> Path:
    return config_file().parent / "teams" / f"{file_name(root.name)}-{derive_id(root.as_uri())}.json"


def read_roster(root: Path) -> Roster:
    file = roster_file(root)
    try:
        file.stat()  # `exists` would take a folder that may not be read for a vault with no users.
    except FileNotFoundError:
        return Roster()
    return load(Roster, file)


def write_roster(root: Path, roster: Roster) -> None:
    file = roster_file(root)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(file, encode_file(roster))
    file.chmod(0o600)

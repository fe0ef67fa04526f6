"""Who acts on a vault, and what their role allows."""

import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

from citewiki.core.errors import CitewikiError

Role = Literal["reader", "contributor", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each role may do all that the roles before it may."""
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Actor:
    """The user who acts. Where an actor is None, it is the folder's owner, who may do anything."""

    name: str
    role: Role = "reader"
    groups: frozenset[str] = frozenset()
    """The user sees the sources that are closed to any of these groups."""


class BadNameError(CitewikiError):
    code = "bad-name"

    def __init__(self, kind: str, name: str) -> None:
        super().__init__(
            f"'{name[:_LONGEST_NAME]}' cannot name a {kind}. Start with a letter or digit, and use up to "
            f"{_LONGEST_NAME} letters, digits, spaces and . _ - @ +"
        )


class ForbiddenError(CitewikiError):
    code = "forbidden"


class NotAllowedError(ForbiddenError):
    def __init__(self, actor: Actor, role: Role, action: str) -> None:
        super().__init__(
            f"{actor.name} has the role {actor.role}, and `{action}` needs {role}. An admin can change that."
        )


class AwaitsApprovalError(CitewikiError):
    """A commit was held, and is stored as the proposal with this id."""

    code = "awaits-approval"

    def __init__(self, proposal: str) -> None:
        self.proposal = proposal
        super().__init__(
            f"This waits for a reviewer as proposal {proposal}, and no page has changed yet. "
            "There is no need to send it again."
        )


def may(actor: Actor | None, role: Role) -> bool:
    """Return whether the actor has at least this role. The folder's owner could edit any file anyway."""
    return actor is None or ROLES.index(actor.role) >= ROLES.index(role)


def require(actor: Actor | None, role: Role, action: str) -> None:
    """Raise unless the actor has at least this role. `action` names what they tried, for the message."""
    if actor and not may(actor, role):
        raise NotAllowedError(actor, role, action)


def may_see(actor: Actor | None, group: str) -> bool:
    """Return whether the actor may see a source that is closed to all but `group`. "" is no group."""
    return not group or may(actor, "admin") or (actor is not None and group in actor.groups)


def require_group(actor: Actor | None, group: str) -> None:
    """Raise if the actor would close a source to a group that they are not in."""
    if actor and not may_see(actor, group):
        raise ForbiddenError(
            f"{actor.name} is not in the group '{group}', and so cannot close a source to it."
        )


def plain_name(name: str) -> str:
    """Normalise a user's or group's name. Case, outer spaces and how an accent was typed do not count."""
    return unicodedata.normalize("NFKC", name).strip().lower()


def checked_name(kind: str, name: str) -> str:
    """Return the normalised name of a new "user" or "group", or raise `BadNameError`."""
    name = plain_name(name)
    has_allowed_characters = all(_is_allowed_in_name(character) for character in name)
    if not (has_allowed_characters and name[:1].isalnum() and len(name) <= _LONGEST_NAME):
        raise BadNameError(kind, name)
    return name


def check_access_change(actor: Actor | None, old: str, new: str) -> None:
    """Raise unless the actor may change a source's group from `old` to `new`.

    Whoever may add a source may close one to a group of theirs. Only an admin opens it, or changes its group.
    """
    if old != new:
        require_group(actor, new)
        if old:
            require(actor, "admin", "opening a closed source, or giving it to another group")


def _is_allowed_in_name(character: str) -> bool:
    is_letter_mark_or_number = unicodedata.category(character)[0] in "LMN"
    return is_letter_mark_or_number or character in "._-@+ "

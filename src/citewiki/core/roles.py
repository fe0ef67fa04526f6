"""Who acts on a vault, and what their role allows."""

import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

from citewiki.core.errors import CitewikiError

Role = Literal["reader", "contributor", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role = "reader"
    groups: frozenset[str] = frozenset()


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
    code = "awaits-approval"

    def __init__(self, proposal: str) -> None:
        self.proposal = proposal
        super().__init__(
            f"This waits for a reviewer as proposal {proposal}, and no page has changed yet. "
            "There is no need to send it again."
        )


def may(actor: Actor | None, role: Role) -> bool:
    """With no actor it is the folder's owner, who could edit any file anyway."""
    return actor is None or ROLES.index(actor.role) >= ROLES.index(role)


def require(actor: Actor | None, role: Role, action: str) -> None:
    if actor and not may(actor, role):
        raise NotAllowedError(actor, role, action)


def may_see(actor: Actor | None, group: str) -> bool:
    """Whether a source that is closed to all but `group` is open to this user."""
    return not group or may(actor, "admin") or (actor is not None and group in actor.groups)


def require_group(actor: Actor | None, group: str) -> None:
    if actor and not may_see(actor, group):
        raise ForbiddenError(
            f"{actor.name} is not in the group '{group}', and so cannot close a source to it."
        )


def plain_name(name: str) -> str:
    """Capitals, outer spaces and the way that an accent was typed tell no two users or groups apart."""
    return unicodedata.normalize("NFKC", name).strip().lower()


def checked_name(kind: str, name: str) -> str:
    name = plain_name(name)
    is_word = all(own in "._-@+ " or unicodedata.category(own)[0] in "LMN" for own in name)
    if not (is_word and name[:1].isalnum() and len(name) <= _LONGEST_NAME):
        raise BadNameError(kind, name)
    return name


def check_access_change(actor: Actor | None, old: str, new: str) -> None:
    """Whoever may add a source may close one to a group of theirs. Only an admin widens or moves access."""
    if old != new:
        require_group(actor, new)
        if old:
            require(actor, "admin", "opening a closed source, or giving it to another group")

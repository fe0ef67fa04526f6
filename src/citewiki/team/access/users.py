"""Adding, changing and removing users, and issuing and revoking their tokens."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import ROLES, Role, checked_name, plain_name
from citewiki.store.access.former_users import ADD
from citewiki.store.access.roster import Member, Token, read_roster, token_digest
from citewiki.store.vault import Vault
from citewiki.team.access.roster_changes import amending

_LONGEST_LIFE_DAYS = 36_500


class BadUserError(CitewikiError):
    code = "bad-user"


@dataclass(frozen=True)
class TokenInfo:
    id: str
    issued: str
    expires: str | None
    expired: bool


@dataclass(frozen=True)
class UserInfo:
    name: str
    role: Role
    groups: tuple[str, ...]
    tokens: tuple[TokenInfo, ...]


@dataclass(frozen=True)
class Issued:
    user: UserInfo
    token: str
    """It is not stored, so this is the one time that it can be read."""


def list_users(vault: Vault) -> list[UserInfo]:
    return [_info(*own) for own in sorted(read_roster(vault.root).users.items())]


def add(vault: Vault, name: str, role: Role, groups: Iterable[str], days: float | None) -> Issued:
    name, (secret, token) = checked_name("user", name), _new_token(days)
    member = Member(_checked_role(role), _checked_groups(groups), (token,))
    with amending(vault) as change:
        if name in change.roster.users:
            raise BadUserError(f"There is a user '{name}' already. Use `users change` or `users token`.")
        change.roster.users[name] = member
        change.what = f"{ADD}{name} {_rights(member)}, with token {token.id}"
    return Issued(_info(name, member), secret)


def alter(vault: Vault, name: str, role: Role | None, groups: Iterable[str] | None) -> UserInfo:
    name = plain_name(name)
    with amending(vault) as change:
        old = change.roster.member(name)
        member = change.roster.users[name] = replace(
            old,
            role=_checked_role(role or old.role),
            groups=old.groups if groups is None else _checked_groups(groups),
        )
        change.what = "" if member == old else f"change {name} {_rights(member)}"
    return _info(name, member)


def remove(vault: Vault, name: str) -> UserInfo:
    name = plain_name(name)
    with amending(vault) as change:
        member = change.roster.member(name)
        del change.roster.users[name]
        change.roster.was_emptied = not change.roster.users
        change.what = f"remove {name}"
    return _info(name, replace(member, tokens=()))


def issue(vault: Vault, name: str, days: float | None) -> Issued:
    name, (secret, token) = plain_name(name), _new_token(days)
    with amending(vault) as change:
        member = change.roster.member(name)
        member = change.roster.users[name] = replace(member, tokens=(*member.tokens, token))
        change.what = f"issue token {token.id} to {name}"
    return Issued(_info(name, member), secret)


def revoke(vault: Vault, name: str, token_id: str | None) -> UserInfo:
    name = plain_name(name)
    with amending(vault) as change:
        member = change.roster.member(name)
        revoked = [token.id for token in member.tokens if token_id in (None, token.id)]
        if token_id is not None and not revoked:
            raise BadUserError(f"{name} has no token of that id. `citewiki users list` shows the ids.")
        kept = tuple(token for token in member.tokens if token.id not in revoked)
        member = change.roster.users[name] = replace(member, tokens=kept)
        change.what = f"revoke token {', '.join(revoked)} of {name}" if revoked else ""
    return _info(name, member)


def _new_token(days: float | None) -> tuple[str, Token]:
    if days is not None and not 0 < days <= _LONGEST_LIFE_DAYS:
        raise BadUserError(
            f"A token lasts more than 0 and at most {_LONGEST_LIFE_DAYS:,} days, not {days:g}."
        )
    secret, now = f"cw_{secrets.token_hex(32)}", datetime.now(UTC)
    return secret, Token(token_digest(secret), now, None if days is None else now + timedelta(days=days))


def _checked_role(role: Role) -> Role:
    if role not in ROLES:
        raise BadUserError(f"There is no role '{role}'. Use {', '.join(ROLES)}.")
    return role


def _checked_groups(groups: Iterable[str]) -> tuple[str, ...]:
    listed = [groups] if isinstance(groups, str) else groups
    names = (name for group in listed for name in group.split(",") if name.strip())
    return tuple(sorted({checked_name("group", name) for name in names}))


def _rights(member: Member) -> str:
    return f"as {member.role} in {', '.join(member.groups) or 'no group'}"


def _info(name: str, member: Member) -> UserInfo:
    tokens = (
        TokenInfo(own.id, _time(own.issued), _time(own.expires) if own.expires else None, own.has_expired)
        for own in member.tokens
    )
    return UserInfo(name, member.role, member.groups, tuple(tokens))


def _time(moment: datetime) -> str:
    return moment.astimezone().isoformat(timespec="seconds")

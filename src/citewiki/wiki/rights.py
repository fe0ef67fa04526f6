"""Users, their tokens, and the hosts that the server may fetch from."""

from collections.abc import Iterable
from pathlib import Path

from citewiki.core.roles import Role
from citewiki.team.access import hosts, recovery, users
from citewiki.team.access.users import Issued, UserInfo
from citewiki.wiki.base import Base, StrPath


class GrantingRights(Base):
    def users(self) -> list[UserInfo]:
        return users.list_users(self._vault)

    def add_user(
        self, name: str, *, role: Role = "reader", groups: Iterable[str] = (), days: float | None = None
    ) -> Issued:
        """The result holds a first token, which expires after `days`."""
        return users.add(self._vault, name, role, groups, days)

    def change_user(
        self, name: str, *, role: Role | None = None, groups: Iterable[str] | None = None
    ) -> UserInfo:
        """`groups` replaces the user's groups."""
        return users.alter(self._vault, name, role, groups)

    def remove_user(self, name: str) -> UserInfo:
        return users.remove(self._vault, name)

    def restore_users(self, place: StrPath) -> list[UserInfo]:
        """Take over the users of the folder where the vault was before, or of a file of users."""
        return recovery.restore(self._vault, Path(place))

    def reset_users(self) -> None:
        """Give up users who are missing, so that the vault is served without sign-in on this machine."""
        recovery.reset(self._vault)

    def issue_token(self, name: str, *, days: float | None = None) -> Issued:
        return users.issue(self._vault, name, days)

    def revoke_tokens(self, name: str, token_id: str | None = None) -> UserInfo:
        """One of a user's tokens, or all."""
        return users.revoke(self._vault, name, token_id)

    def hosts(self) -> list[str]:
        """Those from which the server fetches for a user."""
        return hosts.list_hosts(self._vault)

    def allow_host(self, host: str) -> list[str]:
        return hosts.allow(self._vault, host)

    def remove_host(self, host: str) -> list[str]:
        return hosts.remove(self._vault, host)

"""`citewiki users`: the server's users, their roles and their tokens."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.core.roles import ROLES, Role
from citewiki.interfaces.cli.app import main
from citewiki.interfaces.cli.session import Session, command
from citewiki.interfaces.cli.terminal import bold, dim, escape_controls, next_step
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.team.access.users import Issued, UserInfo

_expires_option = click.option(
    "--expires", "days", type=float, metavar="DAYS", help="Let the token expire after this many days."
)


@main.group("users")
def users_group() -> None:
    """Choose who may use the server, and what they may do."""


@command("add", users_group)
@click.argument("name")
@click.option(
    "--role", type=click.Choice(ROLES), default="reader", show_default=True, help="Give the user this role."
)
@click.option("--group", "groups", metavar="G", multiple=True, help="Put the user in this group. Repeatable.")
@_expires_option
def add_user(session: Session, name: str, role: Role, groups: tuple[str, ...], days: float | None) -> None:
    """Add a user, and print their first token."""
    issued = session.wiki.add_user(name, role=role, groups=groups, days=days)
    session.print_result(issued, _new_token_lines(issued))


@command("list", users_group)
def list_users(session: Session) -> None:
    """List the users, with the ids of their tokens."""
    from citewiki.store.access.roster import roster_file

    users = session.wiki.users()
    file = str(roster_file(session.wiki.root))
    summary = counted(len(users), "user")
    if users:
        summary += dim(f", kept in {file}")
    session.print_result({"users": users, "file": file}, [*_user_lines(*users), summary])


@command("change", users_group)
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), help="Give the user this role.")
@click.option("--group", "groups", metavar="G", multiple=True, help="Replace the user's groups. Repeatable.")
@click.option("--no-groups", is_flag=True, help="Take the user out of all groups.")
def change_user(
    session: Session, name: str, role: Role | None, groups: tuple[str, ...], no_groups: bool
) -> None:
    """Change a user's role or groups."""
    changes_groups = bool(groups) or no_groups
    if (groups and no_groups) or not (role or changes_groups):
        raise click.UsageError("Give --role, or one of --group and --no-groups.")
    user = session.wiki.change_user(name, role=role, groups=groups if changes_groups else None)
    session.print_result({"user": user}, _user_lines(user))


@command("remove", users_group)
@click.argument("name")
def remove_user(session: Session, name: str) -> None:
    """Remove a user and their tokens. What they added stays."""
    user = session.wiki.remove_user(name)
    session.print_result({"user": user}, [escape_controls(f"Removed {user.name}.")])


@command("restore", users_group)
@click.argument("place", metavar="OLD_FOLDER")
def restore_users(session: Session, place: str) -> None:
    """Restore the users of a vault that was moved or copied.

    Name the folder where the vault was, or its file of users from another machine or a backup.
    """
    users = session.wiki.restore_users(place)
    summary = f"Restored {counted(len(users), 'user')}. Their tokens work as before."
    session.print_result({"users": users}, [*_user_lines(*users), summary])


@command("reset", users_group)
def reset_users(session: Session) -> None:
    """Forget users who are missing, and serve this machine without sign-in."""
    session.wiki.reset_users()
    session.print_result({"users": []}, ["The server will show all sources to anyone on this machine."])


@command("token", users_group)
@click.argument("name")
@_expires_option
def issue_token(session: Session, name: str, days: float | None) -> None:
    """Issue another token for a user, and print it."""
    issued = session.wiki.issue_token(name, days=days)
    session.print_result(issued, _new_token_lines(issued))


@command("revoke", users_group)
@click.argument("name")
@click.argument("token_id", required=False)
def revoke_tokens(session: Session, name: str, token_id: str | None) -> None:
    """Revoke one of a user's tokens, or all of them."""
    user = session.wiki.revoke_tokens(name, token_id)
    session.print_result({"user": user}, _user_lines(user))


def _user_lines(*users: "UserInfo") -> Iterator[str]:
    for user in users:
        rights: str = user.role
        if user.groups:
            rights += f" in {', '.join(user.groups)}"
        yield f"{bold(user.name)}  {escape_controls(rights)}"
        for token in user.tokens:
            description = f"  token {token.id}, issued {token.issued[:10]}"
            if token.expires:
                verb = "expired" if token.expired else "expires"
                description += f", {verb} {token.expires[:10]}"
            yield dim(description)
        if not user.tokens:
            yield dim("  no token")


def _new_token_lines(issued: "Issued") -> Iterator[str]:
    yield from _user_lines(issued.user)
    yield f"\n{issued.token}"
    yield next_step(f"give this token to {issued.user.name}. It is not stored, so it is shown only now.")

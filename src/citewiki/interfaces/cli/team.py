"""`users`, `hosts` and `access`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from citewiki.core.roles import ROLES, Role
from citewiki.interfaces.cli.frame import Session, command, main
from citewiki.interfaces.cli.style import dim, next_step, page_changes, plain, some
from citewiki.text.plurals import counted

if TYPE_CHECKING:
    from citewiki.team.access.users import Issued, UserInfo

_expiry = click.option("--expires", "days", type=float, metavar="DAYS", help="How long the token lasts.")


@main.group("users")
def users() -> None:
    """Say who may use the server, and what they may do."""


@command("add", users)
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), default="reader", help="By default, reader.")
@click.option("--group", "groups", metavar="G", multiple=True, help="Give it once for each group.")
@_expiry
def add(session: Session, name: str, role: Role, groups: tuple[str, ...], days: float | None) -> None:
    """Add a user, and print their first token."""
    issued = session.wiki.add_user(name, role=role, groups=groups, days=days)
    session.finish(issued, lambda: _hand_over(issued))


@command("list", users)
def list_users(session: Session) -> None:
    """List the users, with the ids of their tokens."""
    from citewiki.store.access.roster import roster_file

    found, file = session.wiki.users(), str(roster_file(session.wiki.root))

    def lines() -> Iterator[str]:
        for user in found:
            yield from _describe(user)
        yield counted(len(found), "user") + (dim(f", kept in {file}") if found else "")

    session.finish({"users": found, "file": file}, lines)


@command("change", users)
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES))
@click.option("--group", "groups", metavar="G", multiple=True, help="These replace the user's groups.")
@click.option("--no-groups", is_flag=True, help="Take the user out of all groups.")
def change(session: Session, name: str, role: Role | None, groups: tuple[str, ...], no_groups: bool) -> None:
    """Change a user's role or groups."""
    if (groups and no_groups) or not (role or groups or no_groups):
        raise click.UsageError("Give --role, or one of --group and --no-groups.")
    user = session.wiki.change_user(name, role=role, groups=groups if groups or no_groups else None)
    session.finish({"user": user}, lambda: _describe(user))


@command("remove", users)
@click.argument("name")
def remove(session: Session, name: str) -> None:
    """Remove a user and their tokens. What they added stays."""
    user = session.wiki.remove_user(name)
    session.finish({"user": user}, lambda: [plain(f"Removed {user.name}.")])


@command("restore", users)
@click.argument("place", metavar="OLD_FOLDER")
def restore(session: Session, place: str) -> None:
    """Take over the users of a vault that was moved or copied.

    Name the folder where it was, or its file of users from another machine or a backup.
    """
    found = session.wiki.restore_users(place)

    def lines() -> Iterator[str]:
        for user in found:
            yield from _describe(user)
        yield f"Restored {counted(len(found), 'user')}. Their tokens work as before."

    session.finish({"users": found}, lines)


@command("reset", users)
def reset(session: Session) -> None:
    """Give up missing users, and serve without sign-in on this machine."""
    session.wiki.reset_users()
    session.finish({"users": []}, lambda: ["The server will show all sources to anyone on this machine."])


@command("token", users)
@click.argument("name")
@_expiry
def token(session: Session, name: str, days: float | None) -> None:
    """Print one more token for a user."""
    issued = session.wiki.issue_token(name, days=days)
    session.finish(issued, lambda: _hand_over(issued))


@command("revoke", users)
@click.argument("name")
@click.argument("token_id", required=False)
def revoke(session: Session, name: str, token_id: str | None) -> None:
    """Revoke one of a user's tokens, or all."""
    user = session.wiki.revoke_tokens(name, token_id)
    session.finish({"user": user}, lambda: _describe(user))


@main.group("hosts")
def hosts() -> None:
    """Say from which hosts the server may fetch for a user."""


@command("list", hosts)
def list_hosts(session: Session) -> None:
    """List the allowed hosts."""
    _show_hosts(session, session.wiki.hosts())


@command("allow", hosts)
@click.argument("host")
def allow_host(session: Session, host: str) -> None:
    """Allow one host, such as example.org or example.org:8080."""
    _show_hosts(session, session.wiki.allow_host(host))


@command("remove", hosts)
@click.argument("host")
def remove_host(session: Session, host: str) -> None:
    """Take a host off the list."""
    _show_hosts(session, session.wiki.remove_host(host))


@main.group("access")
def access() -> None:
    """Say who may see a source. Experimental."""


@command("list", access)
def list_closed(session: Session) -> None:
    """List the closed sources, each with its group."""
    found = session.wiki.closed_sources()

    def lines() -> Iterator[str]:
        yield from (f"{plain(own.access, bold=True)}  {plain(own.title)}  {dim(own.origin)}" for own in found)
        yield counted(len(found), "closed source")

    session.finish({"sources": found}, lines)


@command("close", access)
@click.argument("source")
@click.argument("group")
def close(session: Session, source: str, group: str) -> None:
    """Close a source, and all that saw it, to everyone but a group."""
    _set_access(session, source, group)


@command("open", access)
@click.argument("source")
def open_source(session: Session, source: str) -> None:
    """Open a source to all users."""
    _set_access(session, source, None)


def _set_access(session: Session, source: str, group: str | None) -> None:
    changed = session.wiki.set_access(source, group)

    def lines() -> Iterator[str]:
        state = f"closed to all but {changed.source.access}" if group else "open to all users"
        yield plain(f"{changed.source.title} is {state}. {page_changes(changed.pages)}")
        yield from some("note", changed.warnings)
        if changed.pages.updated:
            yield next_step("citewiki refresh writes those pages again for their readers")

    session.finish(changed, lines)


def _show_hosts(session: Session, allowed: list[str]) -> None:
    session.finish({"hosts": allowed}, lambda: [*allowed, counted(len(allowed), "allowed host")])


def _describe(user: "UserInfo") -> Iterator[str]:
    groups = f" in {', '.join(user.groups)}" if user.groups else ""
    yield plain(user.name, bold=True) + plain(f"  {user.role}{groups}")
    for own in user.tokens:
        end = f", {'expired' if own.expired else 'expires'} {own.expires[:10]}" if own.expires else ""
        yield dim(f"  token {own.id}, issued {own.issued[:10]}{end}")
    if not user.tokens:
        yield dim("  no token")


def _hand_over(issued: "Issued") -> Iterator[str]:
    yield from _describe(issued.user)
    yield f"\n{issued.token}"
    yield next_step(f"give this token to {issued.user.name}. It is not stored, so it is shown only now.")

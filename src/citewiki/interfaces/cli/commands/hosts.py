"""`citewiki hosts`: the hosts from which the server may fetch sources."""

import click

from citewiki.interfaces.cli.app import main
from citewiki.interfaces.cli.session import Session, command
from citewiki.text.plurals import counted


@main.group("hosts")
def hosts_group() -> None:
    """Choose the hosts from which the server may fetch for a user."""


@command("list", hosts_group)
def list_hosts(session: Session) -> None:
    """List the allowed hosts."""
    _print_hosts(session, session.wiki.hosts())


@command("allow", hosts_group)
@click.argument("host")
def allow_host(session: Session, host: str) -> None:
    """Allow one host, such as example.org or example.org:8080."""
    _print_hosts(session, session.wiki.allow_host(host))


@command("remove", hosts_group)
@click.argument("host")
def remove_host(session: Session, host: str) -> None:
    """Remove a host from the list."""
    _print_hosts(session, session.wiki.remove_host(host))


def _print_hosts(session: Session, hosts: list[str]) -> None:
    session.print_result({"hosts": hosts}, [*hosts, counted(len(hosts), "allowed host")])

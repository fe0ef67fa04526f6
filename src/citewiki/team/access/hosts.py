"""The hosts from which the server fetches for a user."""

from citewiki.store.access.roster import BadHostError, host_entry, read_roster
from citewiki.store.vault import Vault
from citewiki.team.access.roster_changes import amending


def list_hosts(vault: Vault) -> list[str]:
    return read_roster(vault.root).hosts


def allow(vault: Vault, host: str) -> list[str]:
    host = host_entry(host)
    with amending(vault) as change:
        if host not in change.roster.hosts:
            change.roster.hosts = sorted([*change.roster.hosts, host])
            change.what = f"allow host {host}"
    return change.roster.hosts


def remove(vault: Vault, host: str) -> list[str]:
    host = host_entry(host)
    with amending(vault) as change:
        if host not in change.roster.hosts:
            raise BadHostError(f"{host} is not among the allowed hosts. `citewiki hosts list` shows them.")
        change.roster.hosts.remove(host)
        change.what = f"remove host {host}"
    return change.roster.hosts

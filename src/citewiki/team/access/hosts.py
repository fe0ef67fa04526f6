"""The hosts from which the server may fetch a source when a user asks it to."""

from citewiki.store.access.roster import BadHostError, host_entry, read_roster
from citewiki.store.vault import Vault
from citewiki.team.access.roster_changes import change_roster


def list_hosts(vault: Vault) -> list[str]:
    return read_roster(vault.root).hosts


def allow(vault: Vault, host: str) -> list[str]:
    """Allow a host, and return all allowed hosts."""
    host = host_entry(host)
    with change_roster(vault) as change:
        if host not in change.roster.hosts:
            change.roster.hosts = sorted([*change.roster.hosts, host])
            change.description = f"allow host {host}"
    return change.roster.hosts


def remove(vault: Vault, host: str) -> list[str]:
    """Stop allowing a host, and return the hosts that are left."""
    host = host_entry(host)
    with change_roster(vault) as change:
        if host not in change.roster.hosts:
            raise BadHostError(f"{host} is not among the allowed hosts. `citewiki hosts list` shows them.")
        change.roster.hosts.remove(host)
        change.description = f"remove host {host}"
    return change.roster.hosts

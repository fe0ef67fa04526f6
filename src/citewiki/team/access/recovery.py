"""Recovering a vault whose users are missing, as after a move: `users restore` and `users reset`."""

from pathlib import Path

from citewiki.pipeline.locking import locked
from citewiki.store.access.former_users import ADD, UserHistory
from citewiki.store.access.read_log import reads_file
from citewiki.store.access.roster import Roster, read_roster, roster_file, write_roster
from citewiki.store.codec import load
from citewiki.store.vault import Vault, is_vault
from citewiki.team.access.roster_changes import change_roster
from citewiki.team.access.users import BadUserError, UserInfo, list_users


def restore(vault: Vault, place: Path) -> list[UserInfo]:
    """Take over the users, tokens and hosts of the vault's former folder, or of a file of users."""
    place = place.expanduser().resolve()
    file = place if place.is_file() else roster_file(place)
    former_roster = load(Roster, file) if file.exists() else Roster()
    if not former_roster.users:
        raise BadUserError(
            f"This account has no users for {place}. Name the folder where the vault was, "
            f"or its file in {roster_file(vault.root).parent} or in a backup of that folder."
        )
    with change_roster(vault) as change:
        _require_no_users(change.roster)
        change.roster.users = former_roster.users
        change.roster.hosts = sorted({*change.roster.hosts, *former_roster.hosts})
        names = ", ".join(sorted(former_roster.users))
        change.description = f"{ADD}{names} with their former rights, tokens and hosts"

    vault_has_moved = file != place and not is_vault(place)
    if vault_has_moved:
        # Left there, the file would let these tokens into the next vault at that path.
        file.unlink()
        if reads_file(place).exists() and not reads_file(vault.root).exists():
            reads_file(place).rename(reads_file(vault.root))
    return list_users(vault)


def reset(vault: Vault) -> None:
    """Give up the missing users. The ledger stays as it is, so that no other clone is opened by this."""
    with locked(vault):
        roster = read_roster(vault.root)
        _require_no_users(roster)
        roster.reset_entries = sorted(UserHistory(vault).additions())
        write_roster(vault.root, roster)


def _require_no_users(roster: Roster) -> None:
    if roster.users:
        raise BadUserError(
            "This vault has users, and nothing was changed. `citewiki users remove NAME` removes one."
        )

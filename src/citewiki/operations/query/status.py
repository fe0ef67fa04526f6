"""`status`: what the vault holds, what waits, and what was spent."""

from collections import Counter
from dataclasses import dataclass

from citewiki import convert
from citewiki.core.records.tasks import Usage
from citewiki.core.roles import may
from citewiki.operations.query.spending import all_spending
from citewiki.store.history.spending import total
from citewiki.store.vault import Vault
from citewiki.store.view import View


@dataclass(frozen=True)
class Status:
    vault: str
    format: int
    model: str
    sources: int
    claims: int
    pages: dict[str, int]
    """By type."""
    pending: list[str]
    """The origins of sources that wait for an agent."""
    proposals: list[str]
    """The ids of those that wait for a reviewer, as far as the user may see them."""
    usage: Usage
    """Of all calls so far, whatever became of their replies. Only admins see it."""
    dollars: float | None
    """None if no model that was used has a known price."""
    unpriced_calls: int
    """How many calls `dollars` leaves out, because their price or their tokens are not known."""
    outdated: list[str]
    """The origins of the sources that `refresh` would convert again."""


def status(vault: Vault, view: View, model: str, pending: list[str], proposals: list[str]) -> Status:
    spent = total(all_spending(vault) if may(vault.actor, "admin") else [])
    sources = view.sources()
    return Status(
        str(vault.root),
        vault.format,
        model,
        len(sources),
        view.count_claims(),
        dict(sorted(Counter(card.type for card in view.cards()).items())),
        pending,
        proposals,
        spent.usage,
        spent.dollars,
        spent.unpriced_calls,
        outdated=[source.origin for source in sources if convert.is_outdated(source)],
    )

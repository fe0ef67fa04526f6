"""`status`: what the vault holds, what waits, and what was spent."""

from collections import Counter
from dataclasses import dataclass

from citewiki import models
from citewiki.records.tasks import Usage
from citewiki.store import audit, replies
from citewiki.store.vault import FORMAT, Vault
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
    usage: Usage
    """Of all replies so far, whether their commit has landed or not."""
    dollars: float | None
    """None if no model that was used has a known price."""


def status(vault: Vault, view: View, model: str, pending: list[str]) -> Status:
    spent = [spending for entry in audit.operations(vault).values() for spending in entry.spending]
    spent += [audit.Spending(r.by, r.usage, models.price(r.by, r.usage)) for r in replies.waiting(vault)]
    prices = [spending.dollars for spending in spent if spending.dollars is not None]
    return Status(
        str(vault.root),
        FORMAT,
        model,
        len(view.sources()),
        view.index.column("SELECT count(DISTINCT quote) FROM filings")[0],
        dict(sorted(Counter(card.type for card, _ in view.catalog()).items())),
        pending,
        sum((spending.usage for spending in spent), Usage()),
        sum(prices) if prices else None,
    )

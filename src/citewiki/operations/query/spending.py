"""Lists what a vault's calls to models have cost. Every total and every table is made from this one list."""

from dataclasses import replace

from citewiki.llm.cache import ReplyCache
from citewiki.llm.prices import price
from citewiki.store.history import audit
from citewiki.store.history.spending import Spending, receipts, this_month
from citewiki.store.vault import Vault


def all_spending(vault: Vault) -> list[Spending]:
    """Return the receipts that wait for a commit, the committed ones, and cached replies that have none."""
    spending = receipts(vault)
    for entry in audit.operations(vault).values():
        for spent in entry.spending:
            work = spent.work or entry.kind
            month = spent.month or entry.time[: len("YYYY-MM")]
            spending.append(replace(spent, work=work, month=month))
    for reply in ReplyCache(vault).uncommitted():
        if reply.usage.calls and not reply.has_receipts:
            dollars = price(reply.by, reply.usage)
            spending.append(Spending(reply.by, reply.usage, dollars, work="pending", month=this_month()))
    return spending

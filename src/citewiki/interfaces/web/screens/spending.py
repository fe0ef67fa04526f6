"""Serves the page that shows what the model calls have cost."""

from collections.abc import Iterable

from fastapi.responses import HTMLResponse

from citewiki.core.roles import require
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.operations.query.spending import all_spending
from citewiki.store.history.spending import Spending, Total, total

router = screen_router()


@router.get("/spending")
def spending_screen(request: CurrentRequest) -> HTMLResponse:
    """Only admins may see this page, because it shows when others worked, even on closed sources."""
    require(request.vault.actor, "admin", "spending")
    spendings = sorted(all_spending(request.vault), key=lambda spending: spending.month, reverse=True)
    tables = {heading: _totals_by(heading.lower(), spendings) for heading in ("Month", "Model", "Work")}
    status = request.wiki.status()
    return request.render(
        "spending.html", title="Spending", status=status, total=total(spendings), tables=tables
    )


def _totals_by(field: str, spendings: Iterable[Spending]) -> dict[str, Total]:
    """Add up the spending for each value of a field."""
    totals: dict[str, Total] = {}
    for spending in spendings:
        name = getattr(spending, field)
        totals[name] = totals.get(name, Total()).plus(spending)
    return totals

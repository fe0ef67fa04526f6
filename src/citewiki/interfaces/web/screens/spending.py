"""What the models' work has cost."""

from collections.abc import Iterable

from fastapi.responses import HTMLResponse

from citewiki.core.roles import require
from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.operations.query.spending import all_spending
from citewiki.store.history.spending import Spending, Total, total

router = screen_router()


@router.get("/spending")
def spending(visit: CurrentRequest) -> HTMLResponse:
    """It tells what others did and when, closed sources included."""
    require(visit.vault.actor, "admin", "spending")
    spendings = sorted(all_spending(visit.vault), key=lambda spent: spent.month, reverse=True)
    tables = {heading: _totals_by(heading.lower(), spendings) for heading in ("Month", "Model", "Work")}
    status = visit.wiki.status()
    return visit.render(
        "spending.html", title="Spending", status=status, total=total(spendings), tables=tables
    )


def _totals_by(field: str, spendings: Iterable[Spending]) -> dict[str, Total]:
    totals: dict[str, Total] = {}
    for spent in spendings:
        name = getattr(spent, field)
        totals[name] = totals.get(name, Total()).plus(spent)
    return totals

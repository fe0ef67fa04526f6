"""A wiki that was written freely."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from citewiki.llm.budget import Budget
from citewiki.wiki.base import Base, StrPath
from citewiki.wiki.hooks import HOOKS

if TYPE_CHECKING:
    from citewiki.operations.adopt.audit import Audit
    from citewiki.operations.adopt.survey import Survey


class Adopting(Base):
    @staticmethod
    def adopt(path: StrPath = ".", *, sources: Iterable[StrPath] = (), dry_run: bool = False) -> "Survey":
        """Learn a freely written wiki's layout, and make it a vault. `ingest` then reads its sources.

        `sources` names folders or files of sources that would not be recognised as such.
        """
        from citewiki.operations.adopt.create_vault import settle_in
        from citewiki.operations.adopt.survey import survey

        found = survey(Path(path), [Path(own) for own in sources])
        if not dry_run:
            settle_in(found, HOOKS)
        return found

    def check_adopted(
        self,
        *,
        rules_only: bool = False,
        max_cost: float | None = None,
        price: tuple[float, float] | None = None,
    ) -> "Audit":
        """Hold each statement in an adopted wiki's own pages to the sources.

        An agent that is the judge gets tasks, and the result is `pending` until it has answered them.
        """
        from citewiki.operations.adopt.audit import audit

        context = self._context()
        return audit(context, context.new_runner(Budget(max_cost, price)), rules_only=rules_only)

"""A watched folder."""

from collections.abc import Iterator
from pathlib import Path

from citewiki.llm.budget import Budget
from citewiki.operations.ingest.results import Ingested
from citewiki.operations.watch.run import watch
from citewiki.wiki.base import Base, StrPath


class Watching(Base):
    def watch(
        self,
        *folders: StrPath,
        settle: float = 2,
        max_cost: float | None = None,
        price: tuple[float, float] | None = None,
    ) -> Iterator[Ingested]:
        """Ingest what lands in these folders, or in `raw/`, and yield the result of each batch.

        A file has landed when it is unchanged for `settle` seconds. It ends only at the cost cap.
        """
        budget = Budget(max_cost, price)
        return watch(self._context(), budget, [Path(own) for own in folders], settle)

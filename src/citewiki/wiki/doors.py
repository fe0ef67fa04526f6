"""The facade as the command line and the servers use it. What it adds to `Wiki` is not public in Python."""

from citewiki.operations.agent import OpenTask, open_tasks
from citewiki.operations.agent.single import open_task
from citewiki.wiki import Wiki
from citewiki.wiki.base import needs
from citewiki.wiki.finding_ways import FindingWays
from citewiki.wiki.rights import GrantingRights


class WholeWiki(Wiki, FindingWays, GrantingRights):
    @needs("contributor")
    def open_tasks(self) -> list[OpenTask]:
        """All tasks that are ready, whoever holds them."""
        with self._board() as board:
            return open_tasks(board)

    @needs("contributor")
    def open_task(self, task_id: str) -> OpenTask:
        """One task that is ready, in one piece."""
        with self._board() as board:
            return open_task(board, task_id)

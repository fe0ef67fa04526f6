"""What the wiki holds."""

from pathlib import Path

from citewiki.llm.routing import ModelRouting
from citewiki.operations import agent
from citewiki.operations.export import Exported, ExportFormat, export
from citewiki.operations.query.browse import ClaimInfo, PageInfo, list_claims, list_pages, show
from citewiki.operations.query.drafts import SourceText, show_draft, source_text
from citewiki.operations.query.status import Status, status
from citewiki.team.approval.list_proposals import list_proposals
from citewiki.wiki.base import Base, StrPath, needs


class Browsing(Base):
    @needs("reader")
    def pages(self, type: str | None = None) -> list[PageInfo]:
        """Every page, or those of one type, each with its sources, links and summary."""
        with self._reading() as view:
            return list_pages(self._vault, view, type)

    @needs("reader")
    def show(self, page: str, *, draft: bool = False, access: str | None = None) -> str:
        """The Markdown of a page, named by title, alias or path.

        With `draft` it is cited Markdown for `write`: what everyone sees, or what the group `access` does.
        """
        with self._reading() as view:
            return show_draft(self._vault, view, page, access) if draft else show(self._vault, view, page)

    @needs("reader")
    def text(self, source: str) -> SourceText:
        """A source's key and numbered sentences, by which a draft cites it."""
        with self._reading() as view:
            return source_text(self._vault, view, source)

    @needs("reader")
    def claims(self, *, page: str | None = None, source: str | None = None) -> list[ClaimInfo]:
        """The quotes that are filed or cited: all, or those of one page or source."""
        with self._reading() as view:
            return list_claims(self._vault, view, page, source)

    @needs("reader")
    def status(self) -> Status:
        """What the vault holds, what waits, and what was spent."""
        with self._reading() as view:
            waiting = [own.id for own in list_proposals(self._vault, view) if own.state == "waiting"]
            model = ModelRouting.from_config(self._choice).model_name("write")
            return status(self._vault, view, model, agent.pending_work(self._vault), waiting)

    @needs("reader")
    def export(self, format: ExportFormat, target: StrPath) -> Exported:
        """Write the wiki for other tools, into a folder or a file. A server must not let a user name it."""
        with self._reading() as view:
            return export(self._vault, view, format, Path(target), self._report)

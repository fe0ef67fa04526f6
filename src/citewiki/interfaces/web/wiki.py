"""What the reader needs of a wiki beyond the public facade."""

from contextlib import AbstractContextManager

from citewiki.core.errors import CitewikiError
from citewiki.core.records.progress import Report
from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.asker import Asker
from citewiki.operations.query.question import Asking
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.wiki import Wiki
from citewiki.wiki.base import needs
from citewiki.wiki.doors import WholeWiki


class NoAnswerError(CitewikiError):
    code = "no-answer"

    def __init__(self) -> None:
        super().__init__("There is no answer, so nothing was saved.")


class ReaderWiki(WholeWiki):
    def __init__(self, owner: Wiki, user: str | None, progress: Report) -> None:
        super().__init__(owner.root, user=user, progress=progress)
        self._connection, self._choice = owner._connection, owner._choice
        self._asker = Asker(self._context(), waits_for_agent=False)

    @property
    def vault(self) -> Vault:
        return self._vault

    @property
    def writer(self) -> str:
        return self._choice.backend_for("write")

    @needs("reader")
    def reading(self) -> AbstractContextManager[View]:
        return self._reading()

    @needs("reader")
    def ask(self, question: str) -> Turn:
        """An answer that can still be saved once it has been read."""
        return self._asker.take_turn(Asking(question))

    @needs("contributor")
    def save(self, turn: Turn) -> str:
        """Returns the path of the answer's page."""
        if not turn.answer.statements:
            raise NoAnswerError
        self._asker.save(turn)
        if turn.answer.proposal:
            raise AwaitsApprovalError(turn.answer.proposal)
        return str(turn.answer.page)

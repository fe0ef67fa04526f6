"""Adds to the public `Wiki` the few methods that only the web reader needs."""

from contextlib import AbstractContextManager

from citewiki.core.errors import CitewikiError
from citewiki.core.roles import AwaitsApprovalError
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.question import QueryRequest
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.team.access.role_check import requires
from citewiki.wiki import ServerWiki


class NoAnswerError(CitewikiError):
    """An answer with no statements cannot be saved."""

    code = "no-answer"

    def __init__(self) -> None:
        super().__init__("There is no answer, so nothing was saved.")


class ReaderWiki(ServerWiki):
    """The wiki as the user of one web request sees it."""

    @property
    def vault(self) -> Vault:
        return self.session.vault

    @property
    def writer(self) -> str:
        """The name of the model that writes answers."""
        return self.session.context.models.backend_for("write")

    @requires("reader")
    def reading(self) -> AbstractContextManager[View]:
        return self.session.reading()

    @requires("reader")
    def ask(self, question: str) -> Turn:
        """Return an answer that can still be saved after the user has read it."""
        return self.session.asker.take_turn(QueryRequest(question))

    @requires("contributor")
    def save(self, turn: Turn) -> str:
        """Save an answer from `ask` as a page, and return the page's path."""
        if not turn.answer.statements:
            raise NoAnswerError
        self.session.asker.save(turn)
        if turn.answer.proposal:
            raise AwaitsApprovalError(turn.answer.proposal)
        return str(turn.answer.page)

"""Search, answers and the gate."""

from collections.abc import Iterable
from typing import Literal

from citewiki.operations.query.asker import Asker
from citewiki.operations.query.chat import Chat
from citewiki.operations.query.check import Case, Verdict
from citewiki.operations.query.context import Context
from citewiki.operations.query.filters import Filters
from citewiki.operations.query.find import SearchHit
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer, Format
from citewiki.wiki.base import Base, needs


class AskingQuestions(Base):
    @needs("reader")
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        by: Literal["source"] | None = None,
        filters: Filters | None = None,
    ) -> list[SearchHit]:
        """The sentences, statements and notes that match, best first. `by` gives one hit for each source."""
        return self._asker.search(query, limit, filters or Filters(), by_source=by == "source")

    @property
    def search_warnings(self) -> list[str]:
        """Which local models are off, and why."""
        return self._asker.meaning.off

    @needs("reader")
    def query(
        self,
        question: str,
        *,
        save: bool = False,
        format: Format = "text",
        filters: Filters | None = None,
        model: str | None = None,
    ) -> Answer:
        """Answer a question from the sources, with quotes. `save` keeps the answer as a page.

        With no language model it gives the best passages, and `answered` is None. With the agent as the
        model, the answer is `pending` until its tasks have their replies.
        """
        asker = self._asker
        if model:
            asker = Asker(self._context(model))
        return asker.query(Asking(question, format, filters or Filters()), save=save)

    @needs("reader")
    def context(self, question: str, *, tokens: int = 2_000, filters: Filters | None = None) -> Context:
        """The best cited material for another program's prompt."""
        return self._asker.context(question, tokens, filters or Filters())

    @needs("reader")
    def chat(self, *, filters: Filters | None = None) -> Chat:
        """Start a conversation, in which a question may lean on the ones before."""
        return Chat(self._asker, filters or Filters())

    @needs("reader")
    def check(self, statement: str, evidence: str | None = None, *, rules_only: bool = False) -> Verdict:
        """Put a statement through the gate, against `evidence` or else against the wiki's sources."""
        return self.check_all([(statement, evidence)], rules_only=rules_only)[0]

    @needs("reader")
    def check_all(
        self,
        cases: Iterable[tuple[str, str | None] | tuple[str, str | None, str]],
        *,
        rules_only: bool = False,
    ) -> list[Verdict]:
        """Each case is a statement, its evidence or None, and optionally the evidence's title."""
        return self._asker.check([Case(*case) for case in cases], rules_only=rules_only)

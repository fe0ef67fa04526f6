"""`chat`: questions that may lean on the ones before."""

import regex

from citewiki.core.errors import CitewikiError
from citewiki.operations.query.answer import Turn
from citewiki.operations.query.asker import Asker
from citewiki.operations.query.filters import Filters
from citewiki.operations.query.question import Asking
from citewiki.operations.query.results import Answer
from citewiki.text.length import check_lengths
from citewiki.text.sentences import shorten

_TURNS_TO = regex.compile(r"(?:and|but|also|so|what about|how about|und|et|y|e|а|и)\b", regex.IGNORECASE)
_LEANS_BACK = regex.compile(
    rf"^{_TURNS_TO.pattern}|^\W*\w+\W*$"
    r"|\b(?:it|its|they|them|their|he|him|his|she|her|er|sie|ihre?|seine?|elle|ils|ella|он[аои]?|его|е[её]|их)\b"
    r"|\b(?:this|that|these|those|there|one|das|cela|eso|это)\W*$|[它他她]|それ",
    regex.IGNORECASE,
)
_REMEMBERED_TURNS, _REMEMBERED_CHARACTERS = 2, 240


class NothingToSaveError(CitewikiError):
    code = "nothing-to-save"


class Chat:
    def __init__(self, asker: Asker, filters: Filters) -> None:
        self._asker, self._filters = asker, filters
        self._turns: list[Turn] = []
        self._thread: list[Turn] = []

    @property
    def answers(self) -> list[Answer]:
        return [turn.answer for turn in self._turns]

    def ask(self, question: str) -> Answer:
        check_lengths(question=question)
        last = self._thread[-1] if self._thread and _LEANS_BACK.search(question.strip()) else None
        topic = last.topic if last else ""
        aspect = last.aspect if last and _TURNS_TO.match(question.strip()) else ""
        earlier = [_recalled(turn.answer) for turn in self._thread[-_REMEMBERED_TURNS:]]
        saw = frozenset(source for turn in self._thread for source in turn.draft.saw)
        turn = self._asker.take_turn(Asking(question, "text", self._filters, topic, earlier, saw, aspect))
        self._turns.append(turn)
        self._thread.append(turn)
        return turn.answer

    def save(self, number: int | None = None) -> Answer:
        """File the last answer, or the one of this number, counted from 1."""
        number = len(self._turns) if number is None else number
        if not 1 <= number <= len(self._turns):
            raise NothingToSaveError(f"There is no answer {number}: this chat has {len(self._turns)}.")
        turn = self._turns[number - 1]
        if not turn.answer.statements:
            raise NothingToSaveError(
                f"Question {number} has no answer in this wiki, so there is none to save."
            )
        self._asker.save(turn)
        return turn.answer

    def change_subject(self) -> None:
        self._thread.clear()


def _recalled(answer: Answer) -> str:
    said = " ".join(statement.text for statement in answer.statements) or "(no answer)"
    return (
        f"{shorten(answer.question, _REMEMBERED_CHARACTERS // 2)} → {shorten(said, _REMEMBERED_CHARACTERS)}"
    )

"""The queue of questions and checks that wait for the user's agent. Each user has a queue of their own."""

from dataclasses import dataclass

from citewiki.core.records.ids import derive_id
from citewiki.core.roles import require
from citewiki.operations.query.check import Case
from citewiki.operations.query.question import QueryRequest
from citewiki.store.codec import encode
from citewiki.store.pending import PendingQueue
from citewiki.store.vault import Vault


@dataclass(frozen=True)
class WaitingQuestion:
    """A stored `query`, `check` or renewal. Exactly one of `asking`, `cases` and `renews` is set."""

    asking: QueryRequest | None = None
    save: bool = False
    cases: tuple[Case, ...] = ()
    """The statements of a `check`."""
    renews: str = ""
    """The id of a saved answer that `refresh` asks again."""
    is_agents: bool = False
    """It came with `--model agent`, which holds for each kind of task whatever the config says."""

    @property
    def name(self) -> str:
        return derive_id(encode(self).decode())

    def __str__(self) -> str:
        if self.asking:
            return f"query {self.asking.question}"
        return "check" if self.cases else "refresh of a saved answer"


def user_folder(vault: Vault) -> str:
    """Return the folder of this user's queue. It is named by a hash, so that any name is safe in a path."""
    return f"questions/{derive_id(vault.actor.name if vault.actor else '')}"


def waiting_questions(vault: Vault) -> PendingQueue[WaitingQuestion]:
    return PendingQueue(vault, user_folder(vault), WaitingQuestion)


def enqueue(vault: Vault, question: WaitingQuestion) -> None:
    require(vault.actor, "contributor", "being the model")
    waiting_questions(vault).put(question.name, question)

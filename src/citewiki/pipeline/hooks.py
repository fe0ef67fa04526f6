"""The places where the layers above attach to the pipeline. `team/hooks.py` says what is attached."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from citewiki.core.records.sources import Source
from citewiki.llm.routing import ModelRouting
from citewiki.llm.runner import Amendment, unamended
from citewiki.pipeline.changes import PageChanges
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.request import Request
from citewiki.store.vault import Vault

if TYPE_CHECKING:
    from citewiki.pipeline.context import RunContext
    from citewiki.pipeline.transaction import Transaction


@dataclass(frozen=True)
class PlannedCommit:
    """A commit whose pages are rendered, and that has changed no file yet."""

    kind: str
    requests: Sequence[Request]
    """What it was made for. An operation that cannot be stored has none."""
    routing: ModelRouting
    """The models whose cached replies would lead to it again."""


@dataclass(frozen=True)
class Proceed:
    """The commit is made."""

    author: str = ""
    """For the audit trail, where that is not the vault's user."""
    approver: str = ""
    approved: str = ""
    """If this says what was approved, the approver's entry follows in the same commit."""


@dataclass(frozen=True)
class Hold:
    """The commit is rolled back, and its requests wait as this proposal."""

    proposal: str


class SplitBatchError(Exception):
    """The documents at these origins are to go into a later commit than the rest of their batch."""

    def __init__(self, origins: Collection[str]) -> None:
        self.origins = origins


class BatchPolicy:
    """Which documents of an ingest go into which commit. This default takes them all, in one commit."""

    def reasons_to_skip(self, vault: Vault, unnamed: Sequence[IncomingDocument]) -> dict[str, str]:
        """Return by origin why documents stay out that were only found, and were not named."""
        return {}

    def with_earlier_options(self, vault: Vault, documents: list[IncomingDocument]) -> list[IncomingDocument]:
        return documents

    def before_ingest(self, context: "RunContext", documents: list[IncomingDocument]) -> list[str]:
        """Do what must not wait for the documents' own commits, and return warnings."""
        return []

    def next_batch(
        self, vault: Vault, documents: list[IncomingDocument], deferrals: Mapping[str, int]
    ) -> list[IncomingDocument]:
        """Choose the documents of the next commit. `deferrals` counts each origin's `SplitBatchError`s."""
        return documents

    def before_write(self, transaction: "Transaction", requests: Sequence[Request]) -> None:
        """The batch is filed, and no page is paid for yet. Raise `SplitBatchError` to split it."""


@dataclass(frozen=True)
class Hooks:
    """They are listed in the order in which a run meets them. By default each one does nothing."""

    held_documents: Callable[[Vault], list[IncomingDocument]] = lambda vault: []
    """It gives the documents of held commits, without their bytes. Their restrictions hold meanwhile."""
    batches: BatchPolicy = field(default_factory=BatchPolicy)
    amend_tasks: Callable[[Vault, Sequence[Request]], Amendment] = lambda vault, requests: unamended
    source_added: Callable[["Transaction", Source], None] = lambda transaction, source: None
    before_commit: Callable[["Transaction", PlannedCommit], Proceed | Hold] = lambda transaction, plan: (
        Proceed()
    )
    """It alone decides whether a commit is made."""
    visible_changes: Callable[["Transaction", PageChanges], PageChanges] = lambda transaction, pages: pages
    """It gives the changed pages as they are reported to the user."""
    after_commit: Callable[[Vault, Collection[str]], list[str]] = lambda vault, paths: []
    """It gets the written paths once the lock is free, and gives warnings."""

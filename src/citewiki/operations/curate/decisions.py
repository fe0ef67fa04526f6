"""What all kinds of decision share: their record in the ledger, and their effect on the pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from citewiki.core.errors import CitewikiError
from citewiki.core.records.decisions import AnyDecision, Decision
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.names import most_open_source_naming
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.names import name_key
from citewiki.text.sentences import one_line

_LONGEST_NAME = 200


class CannotDecideError(CitewikiError):
    code = "cannot-decide"


@dataclass(frozen=True)
class DecisionInfo:
    """A decision as it is shown to the user."""

    id: str
    kind: str
    summary: str
    note: str
    by: str
    date: str

    @classmethod
    def of(cls, decision: Decision) -> "DecisionInfo":
        return cls(
            id=decision.id,
            kind=decision.kind,
            summary=decision.summary,
            note=decision.note,
            by=decision.by,
            date=decision.date[:10],
        )


@dataclass
class Decided(Outcome):
    """The result of making or revoking a decision."""

    decision: DecisionInfo | None = None


@dataclass(frozen=True)
class StagedDecision:
    """A decision that a command has made or revoked in a transaction, and that is still to be committed."""

    decision: Decision
    page_id: str = ""
    """The page for the user to look at."""
    log_title: str = ""
    """It is given where the decision's summary does not say what has happened."""


def new_decision(
    vault: Vault, decision: AnyDecision, *, summary: str, note: str, saw: Iterable[str]
) -> AnyDecision:
    """Add who decided, when and why. The time of day is kept, since of two titles the later one holds."""
    return replace(
        decision,
        note=clean_argument(note),
        by=vault.actor.name if vault.actor else "",
        date=datetime.now(UTC).isoformat(timespec="microseconds"),
        saw=tuple(sorted(set(saw))),
        summary=summary,
    )


def change_decisions(
    transaction: Transaction, *, add: Sequence[Decision] = (), drop: Sequence[Decision] = ()
) -> None:
    """Add and drop decisions, and bring the filing and the pages in line with them."""
    for decision in drop:
        transaction.drop_decision(decision)
    for decision in add:
        transaction.put_decision(decision)
    refile(transaction, [*drop, *add])
    update_subject_pages(transaction)


def provenance_of_names(view: View, *keys: str) -> list[str]:
    """Return a source for each name key. An open one is preferred, so that all users see the decision."""
    source_ids = [most_open_source_naming(view, key) for key in keys]
    return [source_id for source_id in source_ids if source_id]


def clean_argument(text: str) -> str:
    """Return the text as one line of valid Unicode. An argument may hold line breaks and invalid bytes."""
    return one_line(text.encode(errors="replace").decode())


def checked_new_name(name: str) -> str:
    """Return the name that a user gives to a page, or raise if it cannot be one."""
    name = clean_argument(name)
    if not name_key(name) or len(name) > _LONGEST_NAME:
        raise CannotDecideError(
            f"A name needs a letter or a digit, and has up to {_LONGEST_NAME} characters."
        )
    return name

"""What all of a person's decisions share: finding what they name, and the ledger's record."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from citewiki.core.errors import CitewikiError
from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.decisions import AnyDecision, Decision
from citewiki.core.records.pages import Page
from citewiki.pipeline.outcome import Outcome
from citewiki.pipeline.pages.apply_decisions import refile
from citewiki.pipeline.pages.assign import update_subject_pages
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.lookup import AmbiguousNameError, find_page
from citewiki.store.queries.names import most_open_source_naming
from citewiki.store.vault import Vault
from citewiki.store.view import Subject, View
from citewiki.text.names import name_key
from citewiki.text.sentences import one_line

_LONGEST_NAME = 200

Record = TypeVar("Record", bound=Conflict | Decision)


class CannotDecideError(CitewikiError):
    code = "cannot-decide"


@dataclass(frozen=True)
class DecisionInfo:
    id: str
    kind: str
    summary: str
    note: str
    by: str
    date: str

    @classmethod
    def of(cls, own: Decision) -> "DecisionInfo":
        return cls(own.id, own.kind, own.summary, own.note, own.by, own.date[:10])


@dataclass
class Decided(Outcome):
    decision: DecisionInfo | None = None


@dataclass(frozen=True)
class Step:
    """What an operation decided, and the id of the page to look at."""

    decision: Decision
    page: str = ""
    title: str = ""
    """For the log, where the decision's summary does not say what happened."""


def new_decision(
    vault: Vault, decision: AnyDecision, *, summary: str, note: str, saw: Iterable[str]
) -> AnyDecision:
    """Add who decided, when and why. The time of day is kept, since of two titles the later one holds."""
    actor = vault.actor
    return replace(
        decision,
        note=clean_argument(note),
        by=actor.name if actor else "",
        date=datetime.now(UTC).isoformat(timespec="microseconds"),
        saw=tuple(sorted(set(saw))),
        summary=summary,
    )


def enact(transaction: Transaction, *made: Decision, dropping: Iterable[Decision] = ()) -> None:
    """Enter decisions, and bring the filing and the pages in line with them."""
    dropping = list(dropping)
    for decision in dropping:
        transaction.drop_decision(decision)
    for decision in made:
        transaction.put_decision(decision)
    refile(transaction, [*dropping, *made])
    update_subject_pages(transaction)


def seen_page(transaction: Transaction, name: str) -> Page:
    """As the user sees it. Messages speak of this one, and it is never stored."""
    return find_page(transaction.vault, transaction.users_view(), name)


def whole_page(view: View, seen: Page) -> Page:
    return (page_of(view, seen.of) if seen.keys else view.page(seen.id)) or seen


def subject_page(transaction: Transaction, name: str) -> tuple[Page, Subject]:
    """Both as the user sees them."""
    page = seen_page(transaction, name)
    subject = transaction.users_view().subject(page.of) if page.keys else None
    if subject is None:
        raise CannotDecideError(
            f"{page.path} is not the page of a subject that a source names. Name one that is."
        )
    return page, subject


def page_of(view: View, key: str) -> Page | None:
    card = view.card(key)
    return view.page(card.id) if card else None


def witnesses(transaction: Transaction, *keys: str) -> list[str]:
    """For each name a source that has it. An open one comes first, so that all users see the decision."""
    view = transaction.users_view()
    source_ids = [most_open_source_naming(view, key) for key in keys]
    return [source_id for source_id in source_ids if source_id]


def by_id(records: Iterable[Record], name: str) -> Record | None:
    """The whole id, or a start that no other id has."""
    start = name.strip().casefold()
    found = [own for own in records if start and own.id.startswith(start)]
    if len(found) > 1:
        raise AmbiguousNameError(name, (own.id for own in found))
    return found[0] if found else None


def clean_argument(text: str) -> str:
    """An argument may hold line breaks, and bytes that are no text."""
    return one_line(text.encode(errors="replace").decode())


def new_name(name: str) -> str:
    name = clean_argument(name)
    if not name_key(name) or len(name) > _LONGEST_NAME:
        raise CannotDecideError(
            f"A name needs a letter or a digit, and has up to {_LONGEST_NAME} characters."
        )
    return name

"""`split`: parting names that were joined, or the uses of one name that means two things."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.decisions import (
    Alias,
    ClaimText,
    Merge,
    NameDecision,
    Sense,
    Split,
)
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.records.statements import Statement
from citewiki.operations.curate.decisions import (
    CannotDecideError,
    Step,
    enact,
    new_decision,
    new_name,
    page_of,
    subject_page,
    whole_page,
    witnesses,
)
from citewiki.operations.curate.retract import find_claim
from citewiki.pipeline.pages.arrange_statements import join_articles
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.conflicts import overlap
from citewiki.store.queries.lookup import find_source
from citewiki.store.view import Subject
from citewiki.text.names import name_key


def split(
    transaction: Transaction, name: str, other: str, sources: Sequence[str], claims: Sequence[str], note: str
) -> Step:
    (page, subject), other = subject_page(transaction, name), new_name(other)
    joint = transaction.files.with_user_edits(whole_page(transaction.view, page))
    if sources or claims:
        decision = _by_use(transaction, page, subject, other, sources, claims, note)
    else:
        decision = _by_name(transaction, page, subject, name if other == subject.title else other, note)
    stays, leaves = decision.keys
    joins = []
    for earlier in transaction.view.decisions(NameDecision, about=[leaves]):
        if isinstance(earlier, Merge | Alias) and set(earlier.keys) == {stays, leaves}:
            joins.append(earlier)
    enact(transaction, decision, dropping=joins)
    kept, parted = page_of(transaction.view, stays), page_of(transaction.view, leaves)
    if isinstance(decision, Sense) and not (kept and transaction.view.filings(kept.keys)):
        raise CannotDecideError(
            f"That would leave no source that names '{subject.title}'. Split the other meaning off instead, "
            "or use `citewiki rename`."
        )
    if kept and parted:
        share_out(transaction, joint, kept, parted)
    elif not parted:
        transaction.report.warnings.append(f"No quote is filed under '{other}', so it has no page.")
    return Step(decision, (parted or joint).id)


def _by_name(transaction: Transaction, page: Page, subject: Subject, name: str, note: str) -> NameDecision:
    key, spellings = (
        transaction.users_view().key_of(name),
        transaction.users_view().spellings(subject.keys),
    )
    if key in subject.keys and key != subject.key:
        decision = Split(key=subject.key if page.of == key else page.of, other_key=key)
        summary, saw = f"Split “{name}” from “{subject.title}”", witnesses(transaction, *decision.keys)
        return new_decision(transaction.vault, decision, summary=summary, note=note, saw=saw)
    others = sorted({*spellings, *subject.aliases} - {subject.title})
    if name not in others:
        names = f"Its other names: {', '.join(map(repr, others))}." if others else "It has no other name."
        raise CannotDecideError(
            f"'{name}' is no second name of {page.path}. {names} If one name means two things, give a new "
            "name, and say with --source or --claim what goes to it."
        )
    sense = Sense(key=key, other_key=_own_key(name), name=name, from_keys=(key,), spellings=(name,))
    summary, saw = (
        f"Split “{name}” from “{subject.title}”",
        transaction.users_view().sources_naming(name)[:1],
    )
    return new_decision(transaction.vault, sense, summary=summary, note=note, saw=saw)


def _by_use(
    transaction: Transaction,
    page: Page,
    subject: Subject,
    name: str,
    sources: Sequence[str],
    claims: Sequence[str],
    note: str,
) -> NameDecision:
    if name == subject.title:
        raise CannotDecideError(f"The second meaning needs a name of its own, such as '{name} (other)'.")
    view = transaction.users_view()
    filed = [own.quote for own in view.filings(subject.keys)]
    moved = [find_source(transaction.vault, view, own) for own in sources]
    quotes = [find_claim(view, own) for own in claims]
    strays = [own.origin for own in moved if not any(quote.source == own.id for quote in filed)]
    strays += [f"“{own.text}”" for own in quotes if not any(overlap(own, quote) for quote in filed)]
    if strays:
        raise CannotDecideError(
            f"{page.path} has nothing of {strays[0]}. `citewiki claims --page` lists what a page has."
        )
    key = view.key_of(name)
    key = _own_key(name) if key == subject.key else key
    ids = {own.id for own in moved}
    # An alias that only the moved sources state is their word for the other thing, and goes with them.
    keys = [own for own in subject.keys if own != key and not view.is_alias_only_in(own, ids)]
    sense = Sense(
        key=subject.key if page.of == key else page.of,
        other_key=key,
        name=name,
        from_keys=tuple(keys),
        sources=tuple(sorted(ids)),
        claims=tuple(sorted(ClaimText(quote.source, quote.text) for quote in quotes)),
    )
    what = ", ".join([*(own.origin for own in moved), *(f"“{own.text}”" for own in quotes)])
    summary = f"“{subject.title}” means “{name}” in {what}"
    saw = [*ids, *(own.source for own in quotes)]
    return new_decision(transaction.vault, sense, summary=summary, note=note, saw=saw)


def _own_key(spelling: str) -> str:
    """No text folds to it, so only the decision files under it."""
    return f"{name_key(spelling)} ~{derive_id(spelling, length=6)}"


def share_out(transaction: Transaction, joint: Page, kept: Page, parted: Page) -> None:
    """A statement goes with its claims. One that mixed the two subjects is dropped."""
    ours, theirs = ({own.quote.id for own in transaction.view.filings(page.keys)} for page in (kept, parted))

    def side(statement: Statement) -> str:
        cites = set(statement.cites)
        if not cites & (theirs - ours):
            return kept.id
        return "" if cites & (ours - theirs) else parted.id

    mixed = [own for own in joint.statements if not side(own)]
    view = transaction.users_view()
    shown = (own.text for own in mixed if not view.hides_any(own.saw))
    transaction.report.warnings.extend(
        f"This statement drew on both, and is dropped: “{text}”" for text in shown
    )
    unused = {quote for own in mixed for quote in own.cites}
    for page, filed in ((kept, ours), (parted, theirs - ours)):
        taken = [statement for statement in joint.statements if side(statement) == page.id]
        statements = join_articles(() if page.id == joint.id else page.statements, taken)
        offered = {*page.offered, *filed.intersection(joint.offered)} - unused
        shared = replace(
            page,
            quotes=(*joint.quotes, *page.quotes),
            offered=tuple(sorted(offered)),
            brief=page.brief or joint.brief,
        )
        transaction.put_page(with_statements(shared, statements))

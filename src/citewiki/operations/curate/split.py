"""`split`: separating names that were joined, or the uses of one name that has two meanings."""

from collections.abc import Sequence
from dataclasses import replace

from citewiki.core.records.decisions import Alias, ClaimText, Merge, NameDecision, Sense, Split
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote, Source
from citewiki.core.records.statements import Statement
from citewiki.operations.curate.decisions import (
    CannotDecideError,
    StagedDecision,
    change_decisions,
    checked_new_name,
    new_decision,
    provenance_of_names,
)
from citewiki.operations.curate.lookup import find_claim, find_subject_page, page_for_key, stored_page
from citewiki.pipeline.pages.arrange_statements import join_articles
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.store.queries.conflicts import overlap
from citewiki.store.queries.lookup import find_source
from citewiki.store.vault import Vault
from citewiki.store.view import Subject, View
from citewiki.text.names import name_key


def split(
    transaction: Transaction,
    page_name: str,
    new_name: str,
    source_names: Sequence[str],
    claims: Sequence[str],
    note: str,
) -> StagedDecision:
    """Give `new_name` a page of its own: with the named sources and claims, or else with all its uses."""
    vault = transaction.vault
    view = transaction.users_view()
    page, subject = find_subject_page(vault, view, page_name)
    new_name = checked_new_name(new_name)
    joint_page = transaction.files.with_user_edits(stored_page(transaction.view, page))
    if source_names or claims:
        decision = _split_by_use(
            vault, view, page, subject, name=new_name, source_names=source_names, claims=claims, note=note
        )
    else:
        # The title stays with the page, in whichever order the user gives the two names.
        leaving_name = page_name if new_name == subject.title else new_name
        decision = _split_by_name(vault, view, page, subject, name=leaving_name, note=note)

    staying_key, leaving_key = decision.keys
    change_decisions(transaction, add=[decision], drop=_joins_of(transaction.view, staying_key, leaving_key))
    kept_page = page_for_key(transaction.view, staying_key)
    new_page = page_for_key(transaction.view, leaving_key)
    if isinstance(decision, Sense) and not (kept_page and transaction.view.filings(kept_page.keys)):
        raise CannotDecideError(
            f"That would leave no source that names '{subject.title}'. Split the other meaning off instead, "
            "or use `citewiki rename`."
        )
    if kept_page and new_page:
        divide_statements(transaction, joint_page, kept_page=kept_page, new_page=new_page)
    elif not new_page:
        transaction.report.warnings.append(f"No quote is filed under '{new_name}', so it has no page.")
    return StagedDecision(decision, page_id=(new_page or joint_page).id)


def divide_statements(transaction: Transaction, joint_page: Page, *, kept_page: Page, new_page: Page) -> None:
    """Put each statement on the page that has its claims. One that mixed the two subjects is dropped."""
    kept_claims = _claim_ids(transaction.view, kept_page)
    new_claims = _claim_ids(transaction.view, new_page)
    only_kept_claims = kept_claims - new_claims
    only_new_claims = new_claims - kept_claims
    staying = []
    leaving = []
    mixed = []
    for statement in joint_page.statements:
        if only_new_claims.isdisjoint(statement.cites):
            staying.append(statement)
        elif only_kept_claims.isdisjoint(statement.cites):
            leaving.append(statement)
        else:
            mixed.append(statement)

    users_view = transaction.users_view()
    claims_to_offer_again: set[str] = set()
    for statement in mixed:
        claims_to_offer_again.update(statement.cites)
        if not users_view.hides_any(statement.saw):
            transaction.report.warnings.append(
                f"This statement drew on both, and is dropped: “{statement.text}”"
            )

    def put_share(page: Page, statements: list[Statement], claims: set[str]) -> None:
        earlier_statements = () if page.id == joint_page.id else page.statements
        offered = {*page.offered, *claims.intersection(joint_page.offered)} - claims_to_offer_again
        page = replace(
            page,
            quotes=(*joint_page.quotes, *page.quotes),
            offered=tuple(sorted(offered)),
            brief=page.brief or joint_page.brief,
        )
        transaction.put_page(with_statements(page, join_articles(earlier_statements, statements)))

    put_share(kept_page, staying, kept_claims)
    if new_page.id != kept_page.id:
        put_share(new_page, leaving, only_new_claims)


def _split_by_name(
    vault: Vault, view: View, page: Page, subject: Subject, *, name: str, note: str
) -> NameDecision:
    """Return the decision that separates one of the subject's names, or one spelling of a name."""
    key = view.key_of(name)
    summary = f"Split “{name}” from “{subject.title}”"
    if key in subject.keys and key != subject.key:
        decision = Split(key=_staying_key(page, subject, key), other_key=key)
        saw = provenance_of_names(view, *decision.keys)
        return new_decision(vault, decision, summary=summary, note=note, saw=saw)

    other_names = sorted({*view.spellings(subject.keys), *subject.aliases} - {subject.title})
    if name not in other_names:
        listing = "It has no other name."
        if other_names:
            listing = f"Its other names: {', '.join(map(repr, other_names))}."
        raise CannotDecideError(
            f"'{name}' is not another name of {page.path}. {listing} If one name has two meanings, "
            "give a new name, and say with --source or --claim what goes to it."
        )
    sense = Sense(key=key, other_key=_unique_key(name), name=name, from_keys=(key,), spellings=(name,))
    return new_decision(vault, sense, summary=summary, note=note, saw=view.sources_naming(name)[:1])


def _split_by_use(
    vault: Vault,
    view: View,
    page: Page,
    subject: Subject,
    *,
    name: str,
    source_names: Sequence[str],
    claims: Sequence[str],
    note: str,
) -> NameDecision:
    """Return the decision that the subject's name means something else in these sources and claims."""
    if name == subject.title:
        raise CannotDecideError(f"The second meaning needs a name of its own, such as '{name} (other)'.")
    sources = [find_source(vault, view, source_name) for source_name in source_names]
    quotes = [find_claim(view, claim) for claim in claims]
    _check_filed_under(view, page, subject, sources, quotes)

    key = view.key_of(name)
    if key == subject.key:
        key = _unique_key(name)
    source_ids = {source.id for source in sources}
    from_keys = []
    for subject_key in subject.keys:
        # An alias that only the moved sources state is their word for the other thing, and goes with them.
        if subject_key != key and not view.is_alias_only_in(subject_key, source_ids):
            from_keys.append(subject_key)
    sense = Sense(
        key=_staying_key(page, subject, key),
        other_key=key,
        name=name,
        from_keys=tuple(from_keys),
        sources=tuple(sorted(source_ids)),
        claims=tuple(sorted(ClaimText(quote.source, quote.text) for quote in quotes)),
    )
    uses = [source.origin for source in sources] + [f"“{quote.text}”" for quote in quotes]
    summary = f"“{subject.title}” means “{name}” in {', '.join(uses)}"
    saw = source_ids | {quote.source for quote in quotes}
    return new_decision(vault, sense, summary=summary, note=note, saw=saw)


def _check_filed_under(
    view: View, page: Page, subject: Subject, sources: list[Source], quotes: list[Quote]
) -> None:
    """Raise if a source or a claim that is to move has nothing filed under the subject."""
    filed_quotes = [filing.quote for filing in view.filings(subject.keys)]
    filed_sources = {quote.source for quote in filed_quotes}
    unrelated = [source.origin for source in sources if source.id not in filed_sources]
    for quote in quotes:
        if not any(overlap(quote, filed) for filed in filed_quotes):
            unrelated.append(f"“{quote.text}”")
    if unrelated:
        raise CannotDecideError(
            f"{page.path} has nothing of {unrelated[0]}. `citewiki claims --page` lists what a page has."
        )


def _joins_of(view: View, staying_key: str, leaving_key: str) -> list[NameDecision]:
    """Return the earlier decisions that joined these two names, which a split replaces."""
    joins: list[NameDecision] = []
    for decision in view.decisions(NameDecision, about=[leaving_key]):
        if isinstance(decision, Merge | Alias) and set(decision.keys) == {staying_key, leaving_key}:
            joins.append(decision)
    return joins


def _staying_key(page: Page, subject: Subject, leaving_key: str) -> str:
    return subject.key if page.of == leaving_key else page.of


def _unique_key(spelling: str) -> str:
    """Return a name key that no text folds to, so that only the decision files anything under it."""
    return f"{name_key(spelling)} ~{derive_id(spelling, length=6)}"


def _claim_ids(view: View, page: Page) -> set[str]:
    return {filing.quote.id for filing in view.filings(page.keys)}

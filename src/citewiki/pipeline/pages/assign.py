"""Giving each subject that has earned one exactly one page."""

from dataclasses import replace
from itertools import count

from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import REDIRECT, Page
from citewiki.core.records.statements import BY_PERSON
from citewiki.pipeline.pages.arrange_statements import join_articles
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.render.user_edits.merge import as_moved
from citewiki.store.view import Subject, View


def update_subject_pages(transaction: Transaction) -> list[str]:
    """Create, join and retire the pages of all names that the change touched. Returns those that stand."""
    subjects, holders = _touched(transaction.view)
    standing, taken = [], set()
    earning = {key for subject in subjects for key in subject.keys}
    for subject in subjects:
        own = {holders[key].id: holders[key] for key in subject.keys if key in holders}
        pages = [
            page
            for page in own.values()
            if page.id not in taken and (page.of in subject.keys or page.of not in earning)
        ]
        taken |= {page.id for page in pages}
        standing.append(_settle(transaction, subject, pages))
    for page in {page.id: page for page in holders.values() if page.id not in taken}.values():
        _retire(transaction, page)
    return standing


def _touched(view: View) -> tuple[list[Subject], dict[str, Page]]:
    """The subjects that earn a page, and the page that each touched key has had so far."""
    subjects, holders, seen = [], {}, set()
    keys = sorted(tag.removeprefix("about:") for tag in view.index.touched if tag.startswith("about:"))
    for key in keys:
        if key in seen:
            continue
        subject = view.subject(key)
        if subject and subject.earns_page:
            subjects.append(subject)
        for own in subject.keys if subject else (key,):
            seen.add(own)
            if (card := view.card(own)) and (page := view.page(card.id)):
                holders[own] = page
                keys += page.keys
    return subjects, holders


def _settle(transaction: Transaction, subject: Subject, pages: list[Page]) -> str:
    key = subject.key
    page, *others = sorted(pages, key=lambda page: (key not in page.keys, page.path)) or [
        new_subject_page(transaction, key, subject.title, subject.type)
    ]
    for other in others:
        page = join_pages(transaction, page, other)
    page = _part(transaction, page, subject)
    anchor = page.of if page.of in subject.keys else key
    transaction.put_page(
        replace(
            page,
            type=subject.type,
            title=subject.title,
            of=anchor,
            keys=subject.keys,
            aliases=subject.aliases,
        )
    )
    return page.id


def new_subject_page(transaction: Transaction, key: str, title: str, page_type: str) -> Page:
    """A subject that was once joined to another gets its old path back."""
    for attempt in count():
        page_id = derive_id("subject", key, str(attempt))
        old = transaction.view.page(page_id)
        if old is None:
            break
        if old.type == REDIRECT:
            transaction.mark_dirty([old.of])
            return old
    path = transaction.paths.free_path(title, page_type, transaction.schema.page_type(page_type).folder)
    return Page(page_id, page_type, path, title)


def join_pages(transaction: Transaction, page: Page, other: Page) -> Page:
    page, other = transaction.files.with_user_edits(page), transaction.absorb_parts(other)
    for redirect in transaction.view.pages_of(other.id, REDIRECT):
        transaction.put_page(replace(redirect, of=page.id))
    transaction.put_page(Page(other.id, REDIRECT, other.path, other.title, of=page.id, printed=other.printed))
    return replace(
        page,
        statements=join_articles(page.statements, other.statements),
        quotes=tuple({quote.id: quote for quote in (*page.quotes, *other.quotes)}.values()),
        offered=tuple(sorted({*page.offered, *other.offered})),
        instruction=" ".join(dict.fromkeys(filter(None, (page.instruction, other.instruction)))),
        personal=page.personal + as_moved(other.personal),
    )


def _part(transaction: Transaction, page: Page, subject: Subject) -> Page:
    """When names turn out to be two subjects, what was stated of the other one leaves this page."""
    gone = {filing.quote.id for filing in transaction.view.filings(set(page.keys) - set(subject.keys))}
    if not gone:
        return page
    gone -= {filing.quote.id for filing in transaction.view.filings(subject.keys)}
    kept = [item for item in page.statements if not (item.cites and gone.issuperset(item.cites))]
    offered = tuple(quote for quote in page.offered if quote not in gone)
    return with_statements(replace(transaction.files.with_user_edits(page), offered=offered), kept)


def _retire(transaction: Transaction, page: Page) -> None:
    """A page stays if a writer started it, or if a person's text is in it or in a page that leads to it."""
    page = transaction.absorb_parts(page)
    redirects = [
        transaction.files.with_user_edits(redirect)
        for redirect in transaction.view.pages_of(page.id, REDIRECT)
    ]
    is_written = any(item.by == BY_PERSON or page.started_as for item in page.statements)
    if is_written or any(record.personal for record in (page, *redirects)):
        started_as = page.started_as or (page.title if is_written else "")
        transaction.put_page(replace(page, keys=(page.of,), aliases=(), started_as=started_as))
    else:
        for own in (page, *redirects):
            transaction.drop_page(own)

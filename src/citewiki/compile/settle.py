"""Giving each subject that has earned one exactly one page."""

from dataclasses import replace
from itertools import count

from citewiki.compile.arranging import united
from citewiki.compile.change import Change
from citewiki.compile.pruning import with_statements
from citewiki.pages.weave import as_moved
from citewiki.records.ids import derive_id
from citewiki.records.pages import REDIRECT, Page
from citewiki.records.statements import BY_PERSON
from citewiki.store.view import Subject


def settle_subjects(change: Change) -> list[str]:
    """Create, join and retire the pages of all names that the change touched. Returns those that stand."""
    subjects, holders = _touched(change)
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
        standing.append(_settle(change, subject, pages))
    for page in {page.id: page for page in holders.values() if page.id not in taken}.values():
        _retire(change, page)
    return standing


def _touched(change: Change) -> tuple[list[Subject], dict[str, Page]]:
    """The subjects that earn a page, and the page that each touched key has had so far."""
    subjects, holders, seen = [], {}, set()
    keys = sorted(tag.removeprefix("about:") for tag in change.index.touched if tag.startswith("about:"))
    for key in keys:
        if key in seen:
            continue
        subject = change.view.subject(key)
        if subject and subject.earns_page:
            subjects.append(subject)
        for own in subject.keys if subject else (key,):
            seen.add(own)
            if (card := change.view.card(own)) and (page := change.view.page(card.id)):
                holders[own] = page
                keys += page.keys
    return subjects, holders


def _settle(change: Change, subject: Subject, pages: list[Page]) -> str:
    key = subject.key
    page, *others = sorted(pages, key=lambda page: (key not in page.keys, page.path)) or [
        new_subject_page(change, key, subject.title, subject.type)
    ]
    for other in others:
        page = join_pages(change, page, other)
    page = _part(change, page, subject)
    anchor = page.of if page.of in subject.keys else key
    change.put_page(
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


def new_subject_page(change: Change, key: str, title: str, page_type: str) -> Page:
    """A subject that was once joined to another gets its old path back."""
    for attempt in count():
        page_id = derive_id("subject", key, str(attempt))
        old = change.view.page(page_id)
        if old is None:
            break
        if old.type == REDIRECT:
            change.dirty.add(old.of)
            return old
    path = change.free_path(title, page_type, change.schema.page_type(page_type).folder)
    return Page(page_id, page_type, path, title)


def join_pages(change: Change, page: Page, other: Page) -> Page:
    page, other = change.with_personal(page), change.absorb_parts(other)
    for redirect in change.view.pages_of(other.id, REDIRECT):
        change.put_page(replace(redirect, of=page.id))
    change.put_page(Page(other.id, REDIRECT, other.path, other.title, of=page.id, printed=other.printed))
    return replace(
        page,
        statements=united(page.statements, other.statements),
        quotes=tuple({quote.id: quote for quote in (*page.quotes, *other.quotes)}.values()),
        offered=tuple(sorted({*page.offered, *other.offered})),
        instruction=" ".join(dict.fromkeys(filter(None, (page.instruction, other.instruction)))),
        personal=page.personal + as_moved(other.personal),
    )


def _part(change: Change, page: Page, subject: Subject) -> Page:
    """When names turn out to be two subjects, what was stated of the other one leaves this page."""
    gone = {filing.quote.id for filing in change.view.filings(set(page.keys) - set(subject.keys))}
    if not gone:
        return page
    gone -= {filing.quote.id for filing in change.view.filings(subject.keys)}
    kept = [item for item in page.statements if not (item.cites and gone.issuperset(item.cites))]
    offered = tuple(quote for quote in page.offered if quote not in gone)
    return with_statements(replace(change.with_personal(page), offered=offered), kept)


def _retire(change: Change, page: Page) -> None:
    """A page stays if a writer started it, or if a person's text is in it or in a page that leads to it."""
    page = change.absorb_parts(page)
    redirects = [change.with_personal(redirect) for redirect in change.view.pages_of(page.id, REDIRECT)]
    is_written = any(item.by == BY_PERSON or page.started_as for item in page.statements)
    if is_written or any(record.personal for record in (page, *redirects)):
        started_as = page.started_as or (page.title if is_written else "")
        change.put_page(replace(page, keys=(page.of,), aliases=(), started_as=started_as))
    else:
        for own in (page, *redirects):
            change.drop_page(own)

"""Which pages need their writer, and what the writer is told about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.ids import derive_id
from citewiki.core.records.pages import COMPARISON, OVERVIEW, SOURCE, Page
from citewiki.core.records.sources import Quote, Source
from citewiki.core.records.statements import BY_PERSON, Statement
from citewiki.core.records.tasks import Json
from citewiki.pipeline.access.audiences import Audience
from citewiki.pipeline.citations import Citations
from citewiki.pipeline.pages.corrections import asked
from citewiki.pipeline.pages.prune import with_statements
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.claims import News, filings_for, news_for
from citewiki.pipeline.write.drafts import draft_title
from citewiki.pipeline.write.revision import Revision
from citewiki.pipeline.write.task import VERSION
from citewiki.render.overruled import overruling_conflict, unseen_conflicts
from citewiki.render.user_edits.locked_text import locked_text
from citewiki.store.queries import conflicts, subject_statistics
from citewiki.store.schema import Schema
from citewiki.store.schema.wording import language_name
from citewiki.store.view import View
from citewiki.text.sentences import shorten
from citewiki.text.stems import rough_stems

LONG_PAGE_WORDS = 1_500
_SHOWN_CHARACTERS = 16_000
"""Of one page's passages. The rest of a longer page stays as it is."""
_SHOWN_FOR_EDITED_CLAIM = 600
"""The same for each claim of a source that was only edited, so that the cost follows the edit."""
_WORDS_BY_CLAIMS = ((18, 800), (10, 500), (6, 200), (0, 60))
_LOCKED_OPENING = 50
_LONGEST_NOTES = 2_000


@dataclass
class PageUpdate:
    revision: Revision
    schema: Schema
    news: News
    details: Json = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    """Those that the page has not taken in."""
    saw: frozenset[str] = frozenset()
    """The sources behind its title, its details and the passages that are shown."""
    may_shrink: bool = False

    @property
    def page(self) -> Page:
        return self.revision.page

    @property
    def whole_source(self) -> str:
        """A source is shown whole when its own page is first written."""
        return self.page.of if self.page.type == SOURCE and not self.page.offered else ""


def update_for(
    transaction: Transaction, audience: Audience, citations: Citations, page: Page, *, catches_up: bool
) -> PageUpdate | None:
    """None where the page has nothing new for this audience."""
    seen = as_seen(transaction, audience, page)
    if seen is None:
        return None
    news = news_for(transaction.changes, audience, seen, catches_up=catches_up)
    stand_ins = {
        quote
        for item in seen.statements
        if item.kind == "quote" and audience.wrote(item.saw)
        for quote in item.cites
    }
    news.quotes += [quote for quote in seen.quotes if quote.id in stand_ins]
    disputes = [item for item in unseen_conflicts(audience.view, seen) if audience.is_concerned(*item.saw)]
    if not (news.quotes or disputes):
        return None
    is_edit = transaction.changes.is_revision and bool(seen.offered)
    room = _SHOWN_FOR_EDITED_CLAIM * (len(news.quotes) + 1) if is_edit else _SHOWN_CHARACTERS
    return replace(new_update(transaction, audience, citations, seen, news, room=room), conflicts=disputes)


def as_seen(transaction: Transaction, audience: Audience, page: Page) -> Page | None:
    """The page as the audience sees it, with what a person has just written in its file."""
    if transaction.view.page(page.id) is None:
        return page
    transaction.files.with_user_edits(page)
    return audience.view.page(page.id)


def new_update(
    transaction: Transaction,
    audience: Audience,
    citations: Citations,
    page: Page,
    news: News,
    *,
    room: int = _SHOWN_CHARACTERS,
    focus: str = "",
) -> PageUpdate:
    view = audience.view
    sources = _sources_for(view, page, news.quotes)
    schema = transaction.schema.for_origins(source.origin for source in sources)
    written = [statement for statement in page.statements if statement.kind != "quote"]
    shown = _most_relevant(written, " ".join([focus, *(quote.text for quote in news.quotes)]), room)
    shared = frozenset(statement.id for statement in shown if not audience.wrote(statement.saw))
    details = _details(view, page, schema, sources)
    revision = Revision(
        page,
        draft_title(citations, page),
        shown,
        locked=shared | _persons_passages(view, page, shown),
        shared=shared,
        expected_headings=tuple(details["sections"]),
    )
    details |= _state(revision, written)
    saw = {*view.sources_naming(page.title)[:1], *page.saw, *([page.of] if page.type == SOURCE else [])}
    saw.update(*(statement.saw for statement in written))
    noted = {quote for note in page.personal.notes for quote in note.cites}
    saw.update(quote.source for quote in page.quotes if quote.id in noted)
    details = {name: value for name, value in details.items() if value}
    return PageUpdate(revision, schema, news, details, saw=frozenset(saw))


def brief_for(view: View, schema: Schema, page: Page, model: str) -> str:
    """A hash of all that shapes a page besides its claims. `refresh` writes it again when this differs."""
    sources = _sources_for(view, page, (filing.quote for filing in filings_for(view, page)))
    schema = schema.for_origins(source.origin for source in sources)
    kind = schema.page_type(page.type, sources[0].kind if sources else "")
    wishes = (schema.purpose, schema.style, schema.wishes, schema.language, schema.allows_background)
    layout = (kind.sections, kind.fields, page.type != SOURCE and schema.tags)
    return derive_id(model, str(VERSION), repr(wishes), repr(layout))


def without_models_prose(page: Page) -> Page:
    """The page, ready to be written anew. What a person wrote, edited or deleted stays."""
    touched = locked_text(page)
    theirs = {*touched.edited, *touched.deleted}
    kept = [item for item in page.statements if item.by == BY_PERSON or item.id in theirs]
    return with_statements(replace(page, offered=(), tags=(), brief=""), kept)


def word_count(statements: Iterable[Statement]) -> int:
    return sum(len(statement.text.split()) for statement in statements)


def _sources_for(view: View, page: Page, quotes: Iterable[Quote]) -> list[Source]:
    if page.type == SOURCE:
        return [view.source(page.of)]
    return [view.source(source) for source in sorted({quote.source for quote in (*quotes, *page.quotes)})]


def _most_relevant(statements: Sequence[Statement], topic: str, room: int) -> tuple[Statement, ...]:
    """Of a page that does not fit: the lead, and the sections that share most words with the topic."""
    if sum(len(statement.text) for statement in statements) <= room:
        return tuple(statements)
    words = rough_stems(topic)
    shared = {statement.id: len(words & rough_stems(statement.text)) for statement in statements}
    best: dict[str, int] = {}
    for statement in statements:
        best[statement.section] = max(best.get(statement.section, 0), shared[statement.id])
    ranked = sorted(statements, key=lambda item: (-best[item.section], item.section, -shared[item.id]))
    chosen = set()
    for statement in [*statements[:1], *ranked]:
        if statement.id not in chosen and room > 0:
            room -= len(statement.text)
            chosen.add(statement.id)
    return tuple(statement for statement in statements if statement.id in chosen)


def _persons_passages(view: View, page: Page, shown: Sequence[Statement]) -> frozenset[str]:
    """What a person wrote, edited or deleted is locked, unless a later decision has overruled it."""
    touched = locked_text(page)
    disputes = conflicts.touching(view, page.quotes)
    locked = set()
    for statement in shown:
        quotes = [quote for quote in page.quotes if quote.id in statement.cites]
        is_theirs = (
            statement.by == BY_PERSON or statement.id in touched.edited or statement.id in touched.deleted
        )
        if is_theirs and not overruling_conflict(view, page, statement, quotes, disputes):
            locked.add(statement.id)
    return frozenset(locked)


def _details(view: View, page: Page, schema: Schema, sources: list[Source]) -> Json:
    kind = schema.page_type(page.type, sources[0].kind if sources else "")
    return {
        "type": page.type,
        "words": _deserved_words(view, page),
        "language": language_name(schema.language_for(source.metadata.language for source in sources)),
        "instruction": page.instruction or (page.type == SOURCE and sources[0].focus),
        "corrections": asked(view, page),
        "sections": list(kind.sections),
        "fields": list(kind.fields),
        "compares": [view.member_title(member) for member in page.members] if page.type == COMPARISON else [],
    }


def _deserved_words(view: View, page: Page) -> int:
    """The length to aim for follows how much the sources say of the subject."""
    if not page.keys:
        return {SOURCE: 150, OVERVIEW: 500}.get(page.type, 700)
    subject = view.subject(page.of)
    claims = subject_statistics.count_unused_claims(view, page.keys, ())
    if subject and subject.main_in:
        claims *= 2
    return next(words for least_claims, words in _WORDS_BY_CLAIMS if claims >= least_claims)


def _state(revision: Revision, written: Sequence[Statement]) -> Json:
    touched = locked_text(revision.page)
    openings = {statement.id: shorten(statement.text, _LOCKED_OPENING) for statement in revision.shown}
    locked = [openings[key] for key in openings if key in revision.locked and key not in touched.deleted]
    shown_sections = {statement.section for statement in revision.shown}
    words = word_count(written)
    return {
        "locked": "every passage" if locked and len(locked) == len(openings) else locked,
        "deleted": [openings[key] for key in openings if key in touched.deleted],
        "notes": shorten("\n".join(filter(None, (*touched.added, *touched.edited.values()))), _LONGEST_NOTES),
        "not_shown": list(
            dict.fromkeys(item.section for item in written if item.section not in shown_sections)
        ),
        "too_long": f"{words} words: move a topic to a new page" if words > LONG_PAGE_WORDS else "",
    }

"""What a writer is told about a page besides its text. `prompts/pages.md` explains the keys."""

from collections.abc import Sequence

from citewiki.core.records.pages import COMPARISON, OVERVIEW, SOURCE, Page
from citewiki.core.records.sources import Source
from citewiki.core.records.statements import Statement
from citewiki.core.records.tasks import Json
from citewiki.pipeline.pages.corrections import correction_instructions
from citewiki.pipeline.write.revisions.revision import Revision, word_count
from citewiki.render.user_edits.locked_text import locked_text
from citewiki.store.queries import subject_statistics
from citewiki.store.schema import Schema
from citewiki.store.schema.wording import language_name
from citewiki.store.view import View
from citewiki.text.sentences import shorten

_LONG_PAGE_WORDS = 1_500
_WORDS_BY_PAGE_TYPE = {SOURCE: 150, OVERVIEW: 500}
_WORDS_FOR_OTHER_TYPES = 700
_WORDS_BY_LEAST_CLAIMS = {18: 800, 10: 500, 6: 200}
_WORDS_FOR_FEW_CLAIMS = 60
_OPENING_LENGTH = 50
"""A locked or deleted passage is named by this many characters."""
_LONGEST_NOTES = 2_000


def describe_goals(view: View, page: Page, schema: Schema, sources: list[Source]) -> Json:
    """Return what the page should be like. `sources` are those behind it."""
    page_type = schema.page_type(page.type, sources[0].kind if sources else "")
    instruction = page.instruction
    if not instruction and page.type == SOURCE:
        instruction = sources[0].focus
    compared = page.members if page.type == COMPARISON else ()
    return {
        "type": page.type,
        "words": _target_words(view, page),
        "language": language_name(schema.language_for(source.metadata.language for source in sources)),
        "instruction": instruction,
        "corrections": correction_instructions(view, page),
        "sections": list(page_type.sections),
        "fields": list(page_type.fields),
        "compares": [view.member_title(member) for member in compared],
    }


def describe_state(revision: Revision, prose: Sequence[Statement]) -> Json:
    """Return what the writer must leave alone, and what it does not see. `prose` is the whole page's."""
    user_text = locked_text(revision.page)
    openings = {statement.id: shorten(statement.text, _OPENING_LENGTH) for statement in revision.shown}
    locked = []
    deleted = []
    for statement_id, opening in openings.items():
        if statement_id in user_text.deleted:
            deleted.append(opening)
        elif statement_id in revision.locked:
            locked.append(opening)
    is_all_locked = bool(locked) and len(locked) == len(openings)
    notes = "\n".join(filter(None, (*user_text.added, *user_text.edited.values())))
    shown_sections = {statement.section for statement in revision.shown}
    sections = dict.fromkeys(statement.section for statement in prose)
    words = word_count(prose)
    return {
        "locked": "every passage" if is_all_locked else locked,
        "deleted": deleted,
        "notes": shorten(notes, _LONGEST_NOTES),
        "not_shown": [section for section in sections if section not in shown_sections],
        "too_long": f"{words} words: move a topic to a new page" if words > _LONG_PAGE_WORDS else "",
    }


def _target_words(view: View, page: Page) -> int:
    """The length to aim for follows how much the sources say of the subject."""
    if not page.keys:
        return _WORDS_BY_PAGE_TYPE.get(page.type, _WORDS_FOR_OTHER_TYPES)
    subject = view.subject(page.of)
    claim_count = subject_statistics.count_unused_claims(view, page.keys, ())
    if subject and subject.main_in:
        claim_count *= 2
    for least_claims, words in _WORDS_BY_LEAST_CLAIMS.items():
        if claim_count >= least_claims:
            return words
    return _WORDS_FOR_FEW_CLAIMS

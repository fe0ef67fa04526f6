"""`brief`: what an agent should know about a topic before it starts. It is short, and calls no model."""

from dataclasses import dataclass

from citewiki.core.records.notes import is_note
from citewiki.core.records.sources import Source
from citewiki.operations.query.gather import gather
from citewiki.operations.query.results import Citation, cite
from citewiki.search import Meaning
from citewiki.search.scope import EVERYTHING
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import join_sentences, shorten

_NOTES, _QUOTES, _DISPUTES = 5, 6, 5
_LONGEST_NOTE = 700


@dataclass(frozen=True)
class NoteInfo:
    id: str
    title: str
    author: str
    date: str
    text: str
    page: str


@dataclass(frozen=True)
class Briefing:
    topic: str
    notes: list[NoteInfo]
    """Agents' notes that no later one has replaced, the best match first."""
    quotes: list[Citation]
    """From other sources."""
    disputed: list[str]
    """Questions that these sources answer differently."""
    pages: list[str]
    """Paths of the pages on the subjects that the topic names."""
    left_out: int
    """Further notes and quotes that match."""


def brief(view: View, topic: str, meaning: Meaning) -> Briefing:
    gathered = gather(view, topic, EVERYTHING, meaning)
    offered = gathered.quotes
    sources = {quote.source: view.source(quote.source) for quote in offered}
    notes = [own for own in sources.values() if is_note(own) and not view.successors(own.id)]
    quotes = [quote for quote in offered if not is_note(sources[quote.source])]
    shown = [*quotes[:_QUOTES], *(quote for own in notes[:_NOTES] for quote in view.sentences(own.id))]
    disputes = [own.question for own in conflicts.touching(view, shown) if own.state in ("open", "possible")]
    return Briefing(
        topic,
        [_info(view, note) for note in notes[:_NOTES]],
        [cite(view, quote) for quote in quotes[:_QUOTES]],
        disputes[:_DISPUTES],
        list(dict.fromkeys(card.path for card in gathered.subjects.values())),
        len(notes[_NOTES:]) + len(quotes[_QUOTES:]),
    )


def _info(view: View, note: Source) -> NoteInfo:
    about, text = note.metadata, join_sentences([quote.text for quote in view.sentences(note.id)])
    return NoteInfo(
        note.id,
        about.title,
        ", ".join(about.authors),
        about.date,
        shorten(text, _LONGEST_NOTE),
        note.page_path,
    )

"""`brief` tells an agent what to know about a topic before it starts. It is short, and calls no model."""

from dataclasses import dataclass
from itertools import chain

from citewiki.core.records.notes import is_note
from citewiki.core.records.sources import Source
from citewiki.operations.query.gather import gather
from citewiki.operations.query.results import Citation, cite
from citewiki.search import Meaning
from citewiki.search.scope import EVERYTHING
from citewiki.store.queries import conflicts
from citewiki.store.view import View
from citewiki.text.sentences import join_sentences, shorten

_MAX_NOTES = 5
_MAX_PASSAGES = 4
_MAX_CONFLICTS = 5
_MAX_NOTE_LENGTH = 700


@dataclass(frozen=True)
class NoteInfo:
    """An agent's note, shortened for a briefing."""

    id: str
    title: str
    author: str
    date: str
    text: str
    page: str


@dataclass(frozen=True)
class Briefing:
    """The result of `brief`."""

    topic: str
    notes: list[NoteInfo]
    """Agents' notes that no later one has replaced, the best match first."""
    quotes: list[Citation]
    """The best passages of sources that are not notes, with a quote for each paragraph, item or row."""
    disputed: list[str]
    """Questions that these sources answer differently."""
    pages: list[str]
    """Paths of the pages on the subjects that the topic names."""
    left_out: int
    """How many further notes and passages match."""


def brief(view: View, topic: str, meaning: Meaning) -> Briefing:
    gathered = gather(view, topic, EVERYTHING, meaning)
    matches = gathered.quotes
    sources = {quote.source: view.source(quote.source) for quote in matches}
    all_notes = [source for source in sources.values() if is_note(source) and not view.successors(source.id)]
    all_quotes = [quote for quote in matches if not is_note(sources[quote.source])]
    notes = all_notes[:_MAX_NOTES]
    all_passages = gathered.found.passages_around(view, all_quotes)
    passages = all_passages[:_MAX_PASSAGES]
    quotes = list(chain.from_iterable(passage.quotes for passage in passages))

    shown_sentences = list(quotes)
    for note in notes:
        shown_sentences += view.sentences(note.id)
    disputed = []
    for conflict in conflicts.touching(view, shown_sentences):
        if conflict.state in ("open", "possible"):
            disputed.append(conflict.question)
    return Briefing(
        topic=topic,
        notes=[_note_info(view, note) for note in notes],
        quotes=[cite(view, quote) for quote in quotes],
        disputed=disputed[:_MAX_CONFLICTS],
        pages=list(dict.fromkeys(page.path for page in gathered.subjects.values())),
        left_out=len(all_notes) - len(notes) + len(all_passages) - len(passages),
    )


def _note_info(view: View, note: Source) -> NoteInfo:
    text = join_sentences([quote.text for quote in view.sentences(note.id)])
    return NoteInfo(
        id=note.id,
        title=note.metadata.title,
        author=", ".join(note.metadata.authors),
        date=note.metadata.date,
        text=shorten(text, _MAX_NOTE_LENGTH),
        page=note.page_path,
    )

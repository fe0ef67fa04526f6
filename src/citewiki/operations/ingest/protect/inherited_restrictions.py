"""Passing the restrictions of a source on to a document that substantially repeats it.

A source that is closed to the sender passes nothing on. Each restriction shows in a result, if only in
the number of model calls, and so would confirm that the closed text exists.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial

from citewiki.core.records.sources import Source
from citewiki.core.roles import may_see
from citewiki.pipeline.documents import IncomingDocument
from citewiki.pipeline.locking import reading
from citewiki.pipeline.pending_documents import pending_documents
from citewiki.store.access.restrictions import Restriction
from citewiki.store.index import Index
from citewiki.store.queries import fingerprints
from citewiki.store.vault import Vault
from citewiki.store.view import FullView, view_for_user
from citewiki.text.quotes import sentence_quotes
from citewiki.text.shingles import ShingledText, words_of

_SUBSTANTIAL_SHARE = 0.5
"""This is a share of either text, so an excerpt counts, and so does a text that holds the original."""
_FEWEST_SHARED_LETTERS = 24
_MOST_CANDIDATES = 16
_HOLDERS_OF_BOILERPLATE = 2
"""A sentence that so many unrestricted sources have, such as a mail's footer, is no sign of a copy."""


@dataclass(frozen=True)
class _Original:
    """A restricted text, of which a document may be a copy."""

    origin: str
    restriction: Restriction
    text: ShingledText


def with_inherited_restrictions(
    vault: Vault, documents: list[IncomingDocument], held: list[IncomingDocument]
) -> list[IncomingDocument]:
    """Return the documents, each with what it inherits from sources, waiting documents or the others."""
    origins = {document.origin for document in documents}
    waiting = [other for other in (*pending_documents(vault).all(), *held) if other.origin not in origins]
    documents = list(documents)
    with reading(vault) as view:
        inheritance = _Inheritance(view.index)
        inheritance.add_originals([*waiting, *documents], possible_copies=documents)
        while True:  # A copy may itself have been copied.
            newly_restricted = []
            for position, document in enumerate(documents):
                restricted = inheritance.apply(document)
                if restricted is not document:
                    documents[position] = restricted
                    newly_restricted.append(restricted)
            if not newly_restricted:
                return documents
            inheritance.add_originals(newly_restricted, possible_copies=documents)


class _Inheritance:
    """It finds the originals of a document among the stored sources, and among texts that it is given."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._view_of = cache(partial(view_for_user, index))
        self._full_view = FullView(index)
        self._has_stored_originals = not fingerprints.is_empty(index)
        self._stored_text = cache(partial(fingerprints.text_of, index))
        self._unstored: list[_Original] = []
        self._unstored_holders: dict[int, list[int]] = defaultdict(list)

    def add_originals(
        self, documents: Iterable[IncomingDocument], *, possible_copies: list[IncomingDocument]
    ) -> None:
        """Index those of the documents that have a restriction which one of the possible copies lacks."""
        present = {self._restriction(copy) for copy in possible_copies}
        for incoming in documents:
            restriction = self._restriction(incoming)
            if any(other.over(restriction) != other for other in present):
                original = _Original(incoming.origin, restriction, _text_of(incoming))
                for digest in fingerprints.sample(original.text):
                    if len(self._unstored_holders[digest]) < fingerprints.HOLDERS_PER_SHINGLE:
                        self._unstored_holders[digest].append(len(self._unstored))
                self._unstored.append(original)

    def apply(self, incoming: IncomingDocument) -> IncomingDocument:
        """Return the document with what it inherits, or the very same object if that is nothing."""
        if not (self._has_stored_originals or self._unstored):
            return incoming
        earlier = self._earlier_version(incoming)
        if earlier and earlier.versions[-1].sha256 == incoming.sha256:
            return incoming
        text = _text_of(incoming)
        for original in self._candidates(incoming, text):
            current = self._restriction(incoming)
            combined = current.over(original.restriction)
            if combined == current or not self._repeats(text, original.text):
                continue
            # If its last version was a copy too, a person has lifted the restriction, or never set it.
            if earlier and self._repeats(self._stored_text(earlier.id), original.text):
                continue
            gained = {name: value for name, value in vars(combined).items() if value != vars(current)[name]}
            note = f"It repeats {original.origin}, and so is {Restriction(**gained)} too."
            incoming = replace(incoming, **gained, notes=(*incoming.notes, note))
        return incoming

    def _earlier_version(self, incoming: IncomingDocument) -> Source | None:
        return self._view_of(incoming.actor).source_at(incoming.origin)

    def _restriction(self, incoming: IncomingDocument) -> Restriction:
        earlier = self._earlier_version(incoming)
        return incoming.restriction.over(Restriction.of(earlier) if earlier else Restriction())

    def _candidates(self, incoming: IncomingDocument, text: ShingledText) -> list[_Original]:
        """Return the restricted texts that the sender may see, those that share most with this one first."""
        ranked: list[tuple[int, _Original]] = []
        hidden = self._view_of(incoming.actor).hidden_sources
        stored = fingerprints.holders(self._index, text.digests)
        visible = Counter(
            {source_id: count for source_id, count in stored.items() if source_id not in hidden}
        )
        for source_id, count in visible.most_common(_MOST_CANDIDATES):
            source = self._full_view.source(source_id)
            original = _Original(source.origin, Restriction.of(source), self._stored_text(source_id))
            ranked.append((count, original))
        unstored: Counter[int] = Counter()
        for digest in text.digests:
            unstored.update(self._unstored_holders.get(digest, ()))
        for position, count in unstored.most_common(_MOST_CANDIDATES):
            if may_see(incoming.actor, self._unstored[position].restriction.access or ""):
                ranked.append((count, self._unstored[position]))
        ranked.sort(key=lambda pair: (-pair[0], pair[1].origin))
        return [original for _, original in ranked if original.origin != incoming.origin]

    def _repeats(self, text: ShingledText, original: ShingledText) -> bool:
        if text.sentences == original.sentences:
            return True
        if not _overlap(text, original):
            return False
        return _overlap(self._without_boilerplate(text), self._without_boilerplate(original))

    def _without_boilerplate(self, text: ShingledText) -> ShingledText:
        sentences = []
        for sentence in text.sentences:
            if len(fingerprints.unrestricted_holders(self._index, sentence)) < _HOLDERS_OF_BOILERPLATE:
                sentences.append(sentence)
        return ShingledText(sentences)


def _overlap(first: ShingledText, second: ShingledText) -> bool:
    """Tell whether a substantial share of either text stands in the other."""
    shorter, longer = sorted((first, second), key=lambda text: text.size)
    shared = shorter.letters_within(longer.digests)
    return shared >= max(_FEWEST_SHARED_LETTERS, _SUBSTANTIAL_SHARE * shorter.size)


def _text_of(incoming: IncomingDocument) -> ShingledText:
    return ShingledText(map(words_of, sentence_quotes("", incoming.document.blocks)))

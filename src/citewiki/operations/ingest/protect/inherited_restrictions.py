"""A source that substantially repeats a restricted one inherits its restrictions.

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
"""Of either text, so that an excerpt counts, and so does a longer text that holds the original."""
_FEWEST_SHARED_LETTERS = 24
_MOST_CANDIDATES = 16
_HOLDERS_OF_BOILERPLATE = 2
"""A sentence that so many unrestricted sources have, such as a mail's footer, is no sign of a copy."""


@dataclass(frozen=True)
class _Original:
    origin: str
    restriction: Restriction
    text: ShingledText


def with_inherited_restrictions(
    vault: Vault, arrivals: list[IncomingDocument], held: list[IncomingDocument]
) -> list[IncomingDocument]:
    """Return the arrivals, each with what it inherits from stored, waiting or fellow sources."""
    origins = {arrival.origin for arrival in arrivals}
    pending = [other for other in (*pending_documents(vault).all(), *held) if other.origin not in origins]
    with reading(vault) as view:
        inheritance = _Inheritance(view.index)
        arrivals = list(arrivals)
        inheritance.add_originals([*pending, *arrivals], heirs=arrivals)
        while True:  # An heir may itself have been copied.
            heirs = []
            for position, arrival in enumerate(arrivals):
                arrivals[position] = inheritance.apply(arrival)
                if arrivals[position] is not arrival:
                    heirs.append(arrivals[position])
            if not heirs:
                return arrivals
            inheritance.add_originals(heirs, heirs=arrivals)


class _Inheritance:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._view_of = cache(partial(view_for_user, index))
        self._whole_view = FullView(index)
        self._has_stored_originals = not fingerprints.is_empty(index)
        self._stored_text = cache(partial(fingerprints.text_of, index))
        self._unstored: list[_Original] = []
        self._unstored_holders: dict[int, list[int]] = defaultdict(list)

    def add_originals(self, arrivals: Iterable[IncomingDocument], *, heirs: list[IncomingDocument]) -> None:
        """Take in those of the arrivals that have a restriction which one of the heirs lacks."""
        present = {self._restriction(heir) for heir in heirs}
        for arrival in arrivals:
            restriction = self._restriction(arrival)
            if any(other.over(restriction) != other for other in present):
                original = _Original(arrival.origin, restriction, _text_of(arrival))
                for digest in fingerprints.sample(original.text):
                    if len(self._unstored_holders[digest]) < fingerprints.HOLDERS_PER_SHINGLE:
                        self._unstored_holders[digest].append(len(self._unstored))
                self._unstored.append(original)

    def apply(self, arrival: IncomingDocument) -> IncomingDocument:
        if not (self._has_stored_originals or self._unstored):
            return arrival
        earlier = self._earlier_version(arrival)
        if earlier and earlier.versions[-1].sha256 == arrival.sha256:
            return arrival
        text = _text_of(arrival)
        for original in self._candidates(arrival, text):
            current = self._restriction(arrival)
            combined = current.over(original.restriction)
            if combined == current or not self._repeats(text, original.text):
                continue
            # If its last version was a copy too, a person has lifted the restriction, or never set it.
            if earlier and self._repeats(self._stored_text(earlier.id), original.text):
                continue
            gained = {name: value for name, value in vars(combined).items() if value != vars(current)[name]}
            note = f"It repeats {original.origin}, and so is {Restriction(**gained)} too."
            arrival = replace(arrival, **gained, notes=(*arrival.notes, note))
        return arrival

    def _earlier_version(self, arrival: IncomingDocument) -> Source | None:
        return self._view_of(arrival.actor).source_at(arrival.origin)

    def _restriction(self, arrival: IncomingDocument) -> Restriction:
        earlier = self._earlier_version(arrival)
        return arrival.restriction.over(Restriction.of(earlier) if earlier else Restriction())

    def _candidates(self, arrival: IncomingDocument, text: ShingledText) -> list[_Original]:
        """Return the restricted texts that the sender may see, those that share most with this one first."""
        ranked: list[tuple[int, _Original]] = []
        hidden = self._view_of(arrival.actor).hidden_sources
        stored = fingerprints.holders(self._index, text.digests)
        visible = Counter(
            {source_id: count for source_id, count in stored.items() if source_id not in hidden}
        )
        for source_id, count in visible.most_common(_MOST_CANDIDATES):
            source = self._whole_view.source(source_id)
            ranked.append(
                (count, _Original(source.origin, Restriction.of(source), self._stored_text(source_id)))
            )
        unstored: Counter[int] = Counter()
        for digest in text.digests:
            unstored.update(self._unstored_holders.get(digest, ()))
        for position, count in unstored.most_common(_MOST_CANDIDATES):
            if may_see(arrival.actor, self._unstored[position].restriction.access or ""):
                ranked.append((count, self._unstored[position]))
        ranked.sort(key=lambda pair: (-pair[0], pair[1].origin))
        return [original for _, original in ranked if original.origin != arrival.origin]

    def _repeats(self, text: ShingledText, original: ShingledText) -> bool:
        if text.sentences == original.sentences:
            return True
        return _overlap(text, original) and _overlap(*map(self._without_boilerplate, (text, original)))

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


def _text_of(arrival: IncomingDocument) -> ShingledText:
    return ShingledText(map(words_of, sentence_quotes("", arrival.document.blocks)))

"""Loads the text of a source for its template. This is the page that a citation opens."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote

import regex

from citewiki.core.records.documents import Block, Place, Run
from citewiki.core.records.sources import Source
from citewiki.operations.html.addresses import Addresses
from citewiki.render.image_files import image_path
from citewiki.store import ledger
from citewiki.store.vault import Vault
from citewiki.store.view import View
from citewiki.text.code_spans import split_cells, split_runs
from citewiki.text.decoding import decode_text
from citewiki.text.sentences import join_sentences

_CLOCK_TIME = regex.compile(r"\d+(?::\d\d){1,2}")
_CUE_START = regex.compile(r"^(?P<clock>[\d:]+)(?P<fraction>[.,]\d+) *-->", regex.MULTILINE)


@dataclass(frozen=True)
class Sentence:
    """A sentence, split into runs of plain text, code and formulas."""

    separator: str
    """The text between this sentence and the one before."""
    runs: list[Run]


@dataclass(frozen=True)
class Passage:
    """One block of the text, with its links."""

    block: Block
    place: str
    """The block's page, slide or time in the original. It is empty if the block before has the same."""
    original_address: str
    """The address of the original at that page or time, if the original can be opened there."""
    image_address: str

    @property
    def sentences(self) -> list[Sentence]:
        texts = self.block.sentences
        sentences = []
        for number, text in enumerate(texts):
            separator = _separator_between(texts[number - 1], text) if number else ""
            runs = list(split_runs(text, self.block.code_of(number)))
            sentences.append(Sentence(separator=separator, runs=runs))
        return sentences

    @property
    def rows(self) -> list[list[list[Run]]]:
        """The rows of a table. A row is a list of cells, and a cell is a list of runs."""
        rows = []
        for number, row_text in enumerate(self.block.sentences):
            cells = split_cells(row_text, self.block.code_of(number))
            rows.append([list(split_runs(cell, code)) for cell, code in cells])
        return rows


@dataclass(frozen=True)
class SourceText:
    """Everything that the page of a source's text shows."""

    source: Source
    successors: list[Source]
    passages: list[Passage]
    web_address: str


def load_source_text(vault: Vault, view: View, source: Source, addresses: Addresses) -> SourceText:
    return SourceText(
        source=source,
        successors=view.successors(source.id),
        passages=list(_load_passages(vault, source, addresses)),
        web_address=_web_address(source),
    )


def _load_passages(vault: Vault, source: Source, addresses: Addresses) -> Iterator[Passage]:
    original_links = _OriginalLinks(vault, source, addresses)
    previous_place = Place()
    for block in ledger.blocks(vault, source.id):
        # Line numbers are shown only for code.
        place = block.place if source.metadata.kind == "code" else replace(block.place, line=0)
        image_address = ""
        if block.kind == "image" and block.image:
            image_address = addresses.link(image_path(source, block.image))
        yield Passage(
            block=block,
            place="" if place == previous_place else str(place),
            original_address=original_links.address_at(place),
            image_address=image_address,
        )
        previous_place = place


class _OriginalLinks:
    """Makes links that open the original of a source at a page or a time."""

    def __init__(self, vault: Vault, source: Source, addresses: Addresses) -> None:
        self._vault = vault
        self._copy_path = source.versions[-1].path
        self._copy_address = addresses.link(self._copy_path)
        web_address = _web_address(source)
        self._recording_address = web_address if web_address != source.origin else ""

    def address_at(self, place: Place) -> str:
        """Return the address for a place, or "" if there is none.

        A time opens the recording if the transcript names one, and else the cue in the transcript's copy.
        """
        if place.page and self._copy_address.endswith(".pdf"):
            return f"{self._copy_address}#page={place.page}"
        seconds = _parse_seconds(place.time)
        if seconds is None:
            return ""
        if self._recording_address:
            address, _, _ = self._recording_address.partition("#")
            return f"{address}#t={seconds}"
        cue_start = self._cue_starts.get(seconds)
        if cue_start and self._copy_address:
            return f"{self._copy_address}#:~:text={quote(cue_start, safe=':')}"
        return ""

    @cached_property
    def _cue_starts(self) -> dict[int, str]:
        """The start of the first cue in each second, as it is written. Browsers find only whole words."""
        transcript = decode_text(self._vault.read(self._copy_path) or b"")
        cue_starts: dict[int, str] = {}
        for match in _CUE_START.finditer(transcript):
            seconds = _parse_seconds(match["clock"])
            if seconds is not None:
                cue_starts.setdefault(seconds, match["clock"] + match["fraction"])
        return cue_starts


def _separator_between(first: str, second: str) -> str:
    """Return what joins two sentences. Scripts such as Chinese put no space between them."""
    return join_sentences((first, second))[len(first) : -len(second)]


def _parse_seconds(clock: str) -> int | None:
    """Convert a time such as "12:05" or "1:12:05" to seconds."""
    if not _CLOCK_TIME.fullmatch(clock):
        return None
    seconds = 0
    for part in clock.split(":"):
        seconds = seconds * 60 + int(part)
    return seconds


def _web_address(source: Source) -> str:
    for address in (source.metadata.url, source.origin):
        if address.lower().startswith(("http://", "https://")):
            return address
    return ""

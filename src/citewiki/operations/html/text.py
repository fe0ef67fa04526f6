"""A source's text, in which citations open."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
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


@dataclass(frozen=True)
class Passage:
    block: Block
    place: str
    """Where it stands in the original, if that differs from the block before."""
    original: str
    """The address of the original at this page or time, if it can be opened there."""
    image: str

    @property
    def sentences(self) -> list[tuple[str, list[Run]]]:
        """The runs of each sentence, after what separates it from the one before."""
        texts = self.block.sentences
        joints = (join_sentences(pair)[len(pair[0]) : -len(pair[1])] for pair in pairwise(texts))
        runs = (list(split_runs(text, self.block.code_of(number))) for number, text in enumerate(texts))
        return list(zip(["", *joints], runs, strict=True))

    @property
    def rows(self) -> list[tuple[str, list[list[Run]]]]:
        """The text of each row, with the runs of its cells."""
        rows = []
        for number, row in enumerate(self.block.sentences):
            cells = split_cells(row, self.block.code_of(number))
            rows.append((row, [list(split_runs(cell, code)) for cell, code in cells]))
        return rows


@dataclass(frozen=True)
class Text:
    source: Source
    successors: list[Source]
    passages: list[Passage]
    web_address: str


def open_text(vault: Vault, view: View, source: Source, addresses: Addresses) -> Text:
    passages = list(_passages(vault, source, addresses))
    return Text(source, view.successors(source.id), passages, _web_address(source))


def _passages(vault: Vault, source: Source, addresses: Addresses) -> Iterator[Passage]:
    before, original = Place(), _Original(vault, source, addresses)
    for block in ledger.blocks(vault, source.id):
        place = block.place if source.metadata.kind == "code" else replace(block.place, line=0)
        is_shown = block.kind == "image" and block.image
        image = addresses.link(image_path(source, block.image)) if is_shown else ""
        yield Passage(block, "" if place == before else str(place), original.at(place), image)
        before = place


class _Original:
    def __init__(self, vault: Vault, source: Source, addresses: Addresses) -> None:
        self._vault, self._copy = vault, source.versions[-1].path
        self._address = addresses.link(self._copy)
        self._recording = url if (url := _web_address(source)) != source.origin else ""

    def at(self, place: Place) -> str:
        """A time opens the recording where a transcript names one, and else its cue in the copy."""
        if place.page and self._address.endswith(".pdf"):
            return f"{self._address}#page={place.page}"
        if (seconds := _seconds(place.time)) is None:
            return ""
        if self._recording:
            return f"{self._recording.partition('#')[0]}#t={seconds}"
        cue = self._cues.get(seconds)
        return f"{self._address}#:~:text={quote(cue, safe=':')}" if cue and self._address else ""

    @cached_property
    def _cues(self) -> dict[int | None, str]:
        """Each start as it is written, since a browser finds only whole words."""
        starts = regex.findall(
            r"(?m)^([\d:]+)([.,]\d+) *-->", decode_text(self._vault.read(self._copy) or b"")
        )
        return {_seconds(clock): clock + fraction for clock, fraction in reversed(starts)}


def _seconds(clock: str) -> int | None:
    if not regex.fullmatch(r"\d+(?::\d\d){1,2}", clock):
        return None
    return sum(int(part) * (1, 60, 3600)[power] for power, part in enumerate(reversed(clock.split(":"))))


def _web_address(source: Source) -> str:
    addresses = (source.metadata.url, source.origin)
    return next((own for own in addresses if own.lower().startswith(("http://", "https://"))), "")

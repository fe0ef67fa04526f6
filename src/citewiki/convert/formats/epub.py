"""An EPUB book: the pages of its spine, in order, read as HTML with the book's own style sheets."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from citewiki.convert.archives import open_archive, read_entry
from citewiki.convert.compose import compose
from citewiki.convert.files import SAVE_AGAIN, File, Format
from citewiki.convert.html.addresses import resolve_address
from citewiki.convert.images import image_block, kept_image
from citewiki.convert.metadata.file_properties import without_placeholder
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, Document, Image
from citewiki.text.decoding import decode_text

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"


def read(file: File) -> list[Document]:
    book = _Book(file)
    blocks = book.read_chapters()
    document = compose(
        file.stem,
        blocks,
        kind="book",
        images=book.images(),
        warnings=book.omissions.warnings(),
        title=next(iter(book.metadata("title")), ""),
        authors=book.metadata("creator"),
        date=next(iter(book.metadata("date")), ""),
        language=next(iter(book.metadata("language")), ""),
    )
    return [document]


class _Book:
    """A part of the book is known by its address, which is its quoted path after a slash."""

    def __init__(self, file: File) -> None:
        self.omissions = Omissions()
        self._images: dict[str, Image | None] = {}
        self._file = file
        self._archive = open_archive(file)
        self._entries = {f"/{name}".casefold(): name for name in self._archive.namelist()}
        self._note_labels: dict[str, str] = {}
        self._read_pages: set[str] = set()
        self._cached_text = cache(self._text)
        root_files = self._xml(f"/{_CONTAINER}").xpath("//*[local-name() = 'rootfile']/@full-path")
        if not root_files:
            raise file.unreadable("it does not say where its contents are", SAVE_AGAIN)
        self._package_address = f"/{quote(unquote(root_files[0]))}"
        self._package = self._xml(self._package_address)

    def images(self) -> list[Image]:
        return [image for image in self._images.values() if image]

    def metadata(self, name: str) -> list[str]:
        values = [
            without_placeholder(element.text)
            for element in self._package.iterfind(f"{{*}}metadata//{{*}}{name}")
        ]
        return [value for value in values if value]

    def read_chapters(self) -> list[Block]:
        items = {item.get("id"): item for item in self._package.iter("{*}item")}
        locked_entries = self._locked_entries()
        blocks = []
        for reference in self._package.iter("{*}itemref"):
            self._file.report_progress()
            item = items.get(reference.get("idref"))
            address = "" if item is None else resolve_address(self._package_address, item.get("href", ""))
            entry = self._entry(address)
            if item is None or entry is None:
                self.omissions.add("chapters that are missing from the file")
            elif entry in locked_entries:
                raise self._file.unreadable("it is locked", "Save a copy without the password or protection.")
            elif entry not in self._read_pages:
                self._read_pages.add(entry)
                blocks += self._read_item(address, item.get("media-type", ""))
        return blocks

    def _read_item(self, address: str, media_type: str) -> list[Block]:
        from citewiki.convert.html.page import PageSource
        from citewiki.convert.html.parsing import parse_html
        from citewiki.convert.html.reader import html_blocks

        if media_type.startswith("image/") and "svg" not in media_type:
            drafts = [image_block("", target=unquote(address))]
        else:
            page = parse_html(self._text(address) or "", is_xhtml=True)
            source = PageSource(self.omissions, address, self._load, note_labels=self._note_labels)
            drafts = html_blocks(page, source)
        return [self._with_targets_resolved(draft, address) for draft in drafts]

    def _with_targets_resolved(self, draft: Block, address: str) -> Block:
        """Keep a packaged image, and drop the links that only lead to other pages of this book."""
        outer_links = tuple(link for link in draft.links if ":" in link.partition("#")[0])
        if draft.kind != "image" or not draft.links or outer_links:
            return replace(draft, links=outer_links)
        entry = self._entry(resolve_address(address, quote(draft.links[0])))
        if entry and entry not in self._images:
            self._images[entry] = kept_image(read_entry(self._archive, entry))
        image = self._images.get(entry or "")
        return replace(draft, links=(), image=image.name if image else "")

    def _load(self, address: str) -> str | None:
        """Give a style sheet, or a framed page that has not been read yet."""
        entry = self._entry(address)
        if entry is None or not entry.lower().endswith(("html", "htm")):
            return self._cached_text(address)
        if entry in self._read_pages:
            return None
        self._read_pages.add(entry)
        return self._text(address)

    def _locked_entries(self) -> set[str | None]:
        """Fonts are often scrambled in a book that is free to read, so only the pages count."""
        if self._entry(f"/{_ENCRYPTION}") is None:
            return set()
        references = self._xml(f"/{_ENCRYPTION}").iter("{*}CipherReference")
        return {self._entry(f"/{reference.get('URI', '')}") for reference in references}

    def _entry(self, address: str) -> str | None:
        return self._entries.get(unquote(address.partition("#")[0]).casefold())

    def _text(self, address: str) -> str | None:
        entry = self._entry(address)
        return None if entry is None else decode_text(read_entry(self._archive, entry), is_html=True)

    def _xml(self, address: str) -> Element:
        from lxml import etree

        entry = self._entry(address)
        if entry is None:
            raise self._file.unreadable(f"it is damaged or cut off (it has no {address[1:]})", SAVE_AGAIN)
        parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
        return etree.fromstring(read_entry(self._archive, entry), parser)


FORMAT = Format((".epub",), read, isolated=True)

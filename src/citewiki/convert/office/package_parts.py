"""Reads the XML parts and the images of a ZIP package, such as a presentation."""

from dataclasses import replace

from lxml import etree

from citewiki.convert.archives import open_archive, read_entry
from citewiki.convert.files import SPLIT_IT, ExpansionError, File
from citewiki.convert.images import kept_image
from citewiki.convert.office.drawing_text import Element
from citewiki.core.records.documents import Image

_MOST_READINGS = 10
_FREE_BYTES = 32 * 2**20


class PackageParts:
    def __init__(self, file: File) -> None:
        # The size of the package was added to the shared total when its properties were read.
        self._archive = open_archive(replace(file, unpacked=[]))
        self._report_progress = file.report_progress
        # The names of parts are compared without regard to case. Some programs write them as paths on a disk.
        self._entries = {}
        for entry in self._archive.infolist():
            self._entries[entry.filename.replace("\\", "/").lstrip("/").casefold()] = entry
        self._images: dict[str, Image | None] = {}
        # Many shapes can point at one large part, which would otherwise take quadratic time.
        unpacked_size = sum(entry.file_size for entry in self._entries.values())
        self._bytes_left = _FREE_BYTES + _MOST_READINGS * unpacked_size

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._entries

    def xml(self, name: str) -> Element | None:
        """The root of the part, or None if the part is missing or empty."""
        content = self.read(name)
        if not content:
            return None
        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
        root = etree.fromstring(content, parser)
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def image(self, name: str) -> Image | None:
        if name not in self._images:
            self._images[name] = kept_image(self.read(name))
        return self._images[name]

    def read(self, name: str) -> bytes:
        """The bytes of the part, or none if it is missing."""
        entry = self._entries.get(name.casefold())
        if entry is None:
            return b""
        self._bytes_left -= entry.file_size
        if self._bytes_left < 0:
            raise ExpansionError(f"it repeats its parts more than {_MOST_READINGS} times over", SPLIT_IT)
        self._report_progress()
        return read_entry(self._archive, entry.filename)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]

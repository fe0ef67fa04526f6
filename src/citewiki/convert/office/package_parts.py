"""Reads the parts of an Office or OpenDocument ZIP package, and the relationships between them."""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from lxml import etree

from citewiki.convert.archives import open_archive, read_entry
from citewiki.convert.files import SPLIT_IT, ExpansionError, File
from citewiki.convert.images import kept_image
from citewiki.convert.office.drawing_text import Element
from citewiki.core.records.documents import Image

_MOST_READINGS = 10
_FREE_BYTES = 32 * 2**20


@dataclass(frozen=True, slots=True)
class Relationship:
    kind: str
    """The last word of its type, such as "worksheet"."""
    target: str
    """The name of a part, or an address outside the package."""
    is_external: bool = False


NO_RELATIONSHIP = Relationship("", "")


class PackageParts:
    """The parts of one package, by their names. The package itself has the empty name."""

    def __init__(self, file: File) -> None:
        # The size of the package was added to the shared total when its properties were read.
        self._archive = open_archive(replace(file, unpacked=[]))
        self._report_progress = file.report_progress
        self._entries = {_part_key(entry.filename): entry for entry in self._archive.infolist()}
        self._images: dict[str, Image | None] = {}
        # Many shapes can point at one large part, which would otherwise take quadratic time.
        unpacked_size = sum(entry.file_size for entry in self._entries.values())
        self._bytes_left = _FREE_BYTES + _MOST_READINGS * unpacked_size

    def __contains__(self, name: str) -> bool:
        return _part_key(name) in self._entries

    def read(self, name: str) -> bytes:
        """Return the bytes of the part, which are empty if it is missing."""
        entry = self._entries.get(_part_key(name))
        if entry is None:
            return b""
        self._bytes_left -= entry.file_size
        if self._bytes_left < 0:
            raise ExpansionError(f"it repeats its parts more than {_MOST_READINGS} times over", SPLIT_IT)
        self._report_progress()
        return read_entry(self._archive, entry.filename)

    def xml(self, name: str) -> Element | None:
        """Return the root of the part, or None if the part is missing or empty."""
        content = self.read(name)
        if not content:
            return None
        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
        root = etree.fromstring(content, parser)
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def parse(self, name: str) -> Element:
        """Return the root of the part, or an empty element if the part is missing."""
        root = self.xml(name)
        return etree.Element("none") if root is None else root

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Yield each of these elements as soon as it is whole. The caller clears those that it has read."""
        source = io.BytesIO(self.read(name))
        for _, element in etree.iterparse(source, tag=tags, resolve_entities=False, remove_comments=True):
            yield element

    def image(self, name: str) -> Image | None:
        if name not in self._images:
            self._images[name] = kept_image(self.read(name))
        return self._images[name]

    def relationships(self, name: str) -> dict[str, Relationship]:
        """Return the relationships that lead from a part, by their ids."""
        folder, base_name = posixpath.split(name)
        relationships = {}
        for element in self.parse(posixpath.join(folder, "_rels", f"{base_name}.rels")):
            target = element.get("Target", "")
            is_external = element.get("TargetMode") == "External"
            # A target that starts with "#" is a bookmark.
            if not is_external and not target.startswith("#"):
                path = posixpath.join("/", folder, target.replace("\\", "/"))
                target = posixpath.normpath(path).lstrip("/")
            kind = element.get("Type", "").rpartition("/")[2]
            relationships[element.get("Id")] = Relationship(kind, target, is_external)
        return relationships

    def related(self, name: str, kind: str) -> list[str]:
        """Return the names of the parts of one kind that a part points at."""
        targets = []
        for relationship in self.relationships(name).values():
            if relationship.kind == kind and not relationship.is_external and relationship.target in self:
                targets.append(relationship.target)
        return list(dict.fromkeys(targets))

    def parse_related(self, name: str, kind: str) -> Element:
        return self.parse(next(iter(self.related(name, kind)), ""))


class Part:
    """An XML part, with the relationships that lead from it."""

    def __init__(self, package: PackageParts, name: str) -> None:
        self.root = package.xml(name)
        self._relationships = package.relationships(name)

    def related(self, element: Element | None, attribute: str = "id") -> Relationship:
        """Return the relationship that an attribute such as `r:id` names, or NO_RELATIONSHIP."""
        if element is None:
            return NO_RELATIONSHIP
        return self._relationships.get(relationship_id(element, attribute), NO_RELATIONSHIP)

    def target_of_kind(self, kind: str) -> str:
        for relationship in self._relationships.values():
            if relationship.kind == kind:
                return relationship.target
        return ""


def relationship_id(element: Element, attribute: str = "id") -> str:
    """Read an attribute such as `r:id`, whose namespace differs in strict files."""
    for name, value in element.items():
        if name.endswith(f"relationships}}{attribute}"):
            return str(value)
    return ""


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _part_key(name: str) -> str:
    """Case and percent escapes do not count in a name, and some programs write it as a path on a disk."""
    return unquote(name).replace("\\", "/").lstrip("/").casefold()

"""The parts of a workbook's ZIP package, and the relationships between them."""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import PackageParts


@dataclass(frozen=True, slots=True)
class Relationship:
    kind: str
    """The last word of its type, such as "worksheet"."""
    target: str


class Parts(PackageParts):
    def parse(self, name: str) -> Element:
        """Give an empty element for a part that is not there."""
        root = self.xml(name)
        return etree.Element("none") if root is None else root

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Give each of these elements as soon as it is whole. The caller clears those that it has read."""
        source = io.BytesIO(self.read(name))
        for _, element in etree.iterparse(source, tag=tags, resolve_entities=False, remove_comments=True):
            yield element

    def relationships(self, name: str) -> dict[str, Relationship]:
        """Give the relationships of a part to other parts, by their ids."""
        folder, base_name = posixpath.split(name)
        relationships = {}
        for element in self.parse(posixpath.join(folder, "_rels", f"{base_name}.rels")):
            target = unquote(element.get("Target", "")).replace("\\", "/")
            target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            if element.get("TargetMode") != "External":
                relationships[element.get("Id")] = Relationship(
                    element.get("Type", "").split("/")[-1], target
                )
        return relationships

    def related(self, name: str, kind: str) -> list[str]:
        targets = [entry.target for entry in self.relationships(name).values() if entry.kind == kind]
        return [target for target in dict.fromkeys(targets) if target in self]

    def parse_related(self, name: str, kind: str) -> Element:
        return self.parse(next(iter(self.related(name, kind)), ""))


def relationship_id(element: Element, name: str = "id") -> str:
    """Read an attribute such as `r:id`, whose namespace differs in strict files."""
    for key, value in element.items():
        if key.endswith(f"relationships}}{name}"):
            return str(value)
    return ""

"""The parts of a PowerPoint package, and the relationships that lead from one to another."""

import posixpath
from dataclasses import dataclass
from urllib.parse import unquote

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import PackageParts


@dataclass(frozen=True, slots=True)
class Relationship:
    kind: str
    """The last word of its type, such as "slideLayout"."""
    target: str
    """The name of a part, or an address outside the package."""
    is_external: bool = False


_MISSING = Relationship("", "")


class Part:
    def __init__(self, package: PackageParts, name: str) -> None:
        self.root = package.xml(name)
        self._relationships: dict[str, Relationship] = {}
        folder, base_name = posixpath.split(name)
        listing = package.xml(posixpath.join(folder, "_rels", f"{base_name}.rels"))
        for element in [] if listing is None else listing:
            target = element.get("Target", "")
            is_external = element.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
                target = target if target in package else unquote(target)
            kind = element.get("Type", "").rpartition("/")[2]
            self._relationships[element.get("Id")] = Relationship(kind, target, is_external)

    def related(self, element: Element | None, attribute: str = "id") -> Relationship:
        """The relationship that an attribute such as `r:id` names. Its target is empty if there is none."""
        for name, value in [] if element is None else element.items():
            # Strict files use another namespace than the usual ones do.
            if name.endswith(f"relationships}}{attribute}"):
                return self._relationships.get(value, _MISSING)
        return _MISSING

    def target_of_kind(self, kind: str) -> str:
        for relationship in self._relationships.values():
            if relationship.kind == kind:
                return relationship.target
        return ""

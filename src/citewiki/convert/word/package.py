"""Opens a Word file's ZIP package, in the transitional or the strict dialect."""

from functools import lru_cache

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.office.package_parts import PackageParts
from citewiki.convert.word.markup import WordFile, empty_element, parse_xml

_UNDERSTOOD_EXTENSIONS = {"wps", "wpg", "wpc", "wp14", "w14", "w15", "a14", "v", "cx", "cx1", "cx2", "cx4"}
"""The markup that is read in preference to the copy that Word adds for older programs."""


class Package:
    def __init__(self, parts: PackageParts) -> None:
        self._parts = parts

    def word_file(self) -> WordFile | None:
        """Give None if the package holds no Word document."""
        main_name = self._parts_by_type("").get("officeDocument", "word/document.xml")
        document = self.read_story(main_name)
        if document is None or document.tag != "document":
            return None
        part_names = self._parts_by_type(main_name)

        def part(kind: str) -> Element:
            root = self.read_story(part_names.get(kind, f"word/{kind}.xml"))
            return empty_element() if root is None else root

        return WordFile(
            body=document,
            read_part=self.read_part,
            read_story=self.read_story,
            styles=part("styles"),
            numbering=part("numbering"),
            settings=part("settings"),
            footnotes=part("footnotes"),
            endnotes=part("endnotes"),
            glossary=part("glossaryDocument"),
            comment_count=len(part("comments").findall("comment")),
        )

    def read_part(self, name: str) -> bytes | None:
        return self._parts.read(name) if name in self._parts else None

    def read_story(self, name: str) -> Element | None:
        content = self._parts.read(name)
        if not content:
            return None
        targets = {key: relationship.target for key, relationship in self._parts.relationships(name).items()}
        root = parse_xml(content)
        _drop_namespaces(root, targets)
        _choose_alternatives(root)
        return root

    def _parts_by_type(self, source_name: str) -> dict[str, str]:
        relationships = self._parts.relationships(source_name).values()
        return {relationship.kind: relationship.target for relationship in relationships}


def _drop_namespaces(root: Element, targets: dict[str, str]) -> None:
    """The two dialects differ in their namespaces, and an element's place tells what it is without them."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        attributes = element.items()
        if not attributes:
            continue
        element.attrib.clear()
        for qualified_name, text in attributes:
            name = _attribute_name(qualified_name)
            element.set(name, targets.get(text, "") if name.startswith("r_") else text)


@lru_cache(maxsize=1024)
def _attribute_name(qualified_name: str) -> str:
    namespace, _, name = qualified_name.rpartition("}")
    return f"r_{name}" if namespace.endswith("/relationships") else name


def _choose_alternatives(root: Element) -> None:
    """Keep one branch of each AlternateContent, so that a text box is read once."""
    for alternatives in list(root.iter("AlternateContent")):
        branches = sorted(alternatives, key=_preference)
        for branch in branches[1:]:
            alternatives.remove(branch)
    etree.strip_tags(root, "AlternateContent", "Choice", "Fallback")


def _preference(branch: Element) -> int:
    if branch.tag == "Fallback":
        return 1
    return 0 if set(branch.get("Requires", "").split()) <= _UNDERSTOOD_EXTENSIONS else 2

"""Opens a Word file's ZIP package, in the transitional or the strict dialect."""

import posixpath
from functools import lru_cache
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from citewiki.convert.archives import read_entry
from citewiki.convert.word.markup import Element, WordFile, empty_element, parse_xml

_UNDERSTOOD_EXTENSIONS = {"wps", "wpg", "wpc", "wp14", "w14", "w15", "a14", "v", "cx", "cx1", "cx2", "cx4"}
"""The markup that is read in preference to the copy that Word adds for older programs."""


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._entry_names = {_part_key(name): name for name in archive.namelist()}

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
        entry_name = self._entry_names.get(_part_key(name))
        return None if entry_name is None else read_entry(self._archive, entry_name)

    def read_story(self, name: str) -> Element | None:
        content = self.read_part(name)
        if not content:
            return None
        targets = {relation.get("Id"): _target(name, relation) for relation in self._relationships(name)}
        root = parse_xml(content)
        _drop_namespaces(root, targets)
        _choose_alternatives(root)
        return root

    def _parts_by_type(self, source_name: str) -> dict[str, str]:
        names = {}
        for relation in self._relationships(source_name):
            names[relation.get("Type", "").rpartition("/")[2]] = _target(source_name, relation)
        return names

    def _relationships(self, source_name: str) -> list[Element]:
        folder, name = posixpath.split(source_name)
        content = self.read_part(posixpath.join(folder, "_rels", f"{name}.rels"))
        return list(parse_xml(content)) if content else []


def _part_key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _target(source_name: str, relation: Element) -> str:
    target: str = relation.get("Target", "")
    if relation.get("TargetMode") == "External" or target.startswith("#"):
        return target
    return posixpath.normpath(posixpath.join(posixpath.dirname(source_name), target)).lstrip("/")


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

"""The title, authors and date in an Office, OpenDocument or EPUB package: all three use Dublin Core."""

from contextlib import suppress
from typing import Any
from zipfile import BadZipFile

import regex

from citewiki.convert.archives import open_archive, read_entry
from citewiki.convert.files import File

_PROPERTIES = regex.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_PLACEHOLDER = regex.compile(
    r"(?i)untitled.*|unknown|anonymous|unspecified|\(.*\)|user|admin(istrator)?|owner|author|title|slide 1"
    r"|microsoft .*|.*powerpoint.*|word document|(document|presentation|book) ?\d*|python-\w+|openpyxl"
    r"|.*\.(docx?|pptx?|xlsx?|pdf|tex|dvi|indd|qxd|odt|rtf|ps)"
)
_LOCKED = "EncryptedPackage".encode("utf-16-le")


def meant(value: str | None) -> str:
    """The value, unless a program filled it in."""
    return "" if not value or _PLACEHOLDER.fullmatch(value.strip()) else value.strip()


def package_properties(file: File) -> dict[str, Any]:
    """Also refuses a package that is locked or past the limits."""
    from lxml import etree

    if not file.data.startswith(b"PK"):
        if _LOCKED in file.data:
            raise file.unreadable("it is locked with a password", "Save a copy without the password.")
        # ZIP readers pass over whatever stands before an archive, so its sizes are checked all the same.
        with suppress(BadZipFile):
            open_archive(file)
        return {}
    archive = open_archive(file)
    name = next(filter(_PROPERTIES.fullmatch, archive.namelist()), None)
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    root = etree.fromstring(read_entry(archive, name) or b"<none/>", parser) if name else None
    if root is None:
        return {}

    def values(*tags: str) -> list[str]:
        return [value for tag in tags for found in root.iter(f"{{*}}{tag}") if (value := meant(found.text))]

    authors = values("initial-creator") or values("creator")
    return {
        "title": next(iter(values("title")), ""),
        "authors": [name for author in authors for name in author.split(";")],
        "date": next(iter(values("created", "creation-date", "date")), ""),
        "language": next(iter(values("language")), ""),
    }

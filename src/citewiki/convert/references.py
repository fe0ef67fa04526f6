"""A bibliography's entries, from BibTeX or CSL-JSON, with the files that belong to them."""

from dataclasses import dataclass
from typing import Any

import regex

from citewiki.convert.blocks import block
from citewiki.convert.compose import compose
from citewiki.convert.extras import require
from citewiki.convert.files import SAVE_AGAIN, File
from citewiki.convert.metadata.headers import Field
from citewiki.core.records.documents import Document, Metadata

_KINDS = {
    "paper": "article|inproceedings|conference|article-journal|paper-conference",
    "book": "book|inbook|incollection|chapter",
    "thesis": "phdthesis|mastersthesis|thesis",
    "report": "techreport|report",
}
# Zotero and JabRef write "description:path:type", or the path alone.
_DESCRIBED_PATH = regex.compile(r"(?:\\.|[^:])*:(.+):[\w/+. -]*")


@dataclass(frozen=True, slots=True)
class Reference:
    document: Document
    """The entry's fields and abstract. Its `part` is the citation key."""
    attachments: tuple[str, ...]
    """Paths as the entry gives them: absolute, or relative to the bibliography. Not checked."""

    @property
    def metadata(self) -> Metadata:
        return self.document.metadata


def read_references(name: str, data: bytes) -> list[Reference]:
    """The entries of a .bib file or a CSL-JSON one. Any other file has none."""
    file = File(name, data)
    try:
        if file.extension == ".bib":
            return bibtex_references(file)
        return csl_references(file) if file.extension == ".json" and is_csl(file) else []
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise file.unreadable(f"it is damaged or cut off ({error})", SAVE_AGAIN) from error


def is_csl(file: File) -> bool:
    return any(file.has_records_with("type", "title", key) for key in ("issued", "author", "URL", "DOI"))


def csl_references(file: File) -> list[Reference]:
    references = []
    for number, item in enumerate(file.records, 1):
        issued = item.get("issued") or {}
        date = "-".join(map(str, (issued.get("date-parts") or [[]])[0])) or issued.get("raw", "")
        fields = {
            **item,
            "journal": item.get("container-title"),
            "doi": item.get("DOI"),
            "url": item.get("URL"),
        }
        authors = [_csl_name(name) for name in item.get("author") or item.get("editor") or ()]
        key = item.get("citation-key") or item.get("id") or number
        references.append(_reference(str(key), item.get("type", ""), authors, date, fields, []))
    return references


def _csl_name(name: dict[str, str]) -> str:
    parts = ("literal", "given", "dropping-particle", "non-dropping-particle", "family", "suffix")
    return " ".join(name[part] for part in parts if name.get(part))


def bibtex_references(file: File) -> list[Reference]:
    require(file, "bibtexparser", "pylatexenc")
    import logging

    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    library = parse_string(file.text)
    warnings = [
        f"The entry at line {(failed.start_line or 0) + 1} is broken or repeats a key, and was left out."
        for failed in library.failed_blocks
    ]
    references = []
    for entry in library.entries:
        written = {field.key.lower(): str(field.value) for field in entry.fields}
        fields = {k: v if k in ("file", "url", "doi") else _without_latex(v) for k, v in written.items()}
        names = split_multiple_persons_names(written.get("author") or written.get("editor", ""))
        authors = [
            _without_latex(parse_single_name_into_parts(n, False).merge_first_name_first) for n in names
        ]
        month = fields.get("month", "")
        date = fields.get("date") or f"{month}{'/' if month.isdecimal() else ' '}{fields.get('year', '')}"
        references.append(_reference(entry.key, entry.entry_type.lower(), authors, date, fields, warnings))
        warnings = []
    return references


def _without_latex(text: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    if not regex.search(r"[\\{~$]|--|``", text):
        return text
    return str(LatexNodes2Text().latex_to_text(regex.sub(r"(?<!\\)[%&]", r"\\\g<0>", text)))


def _reference(
    key: str, type: str, authors: list[str], date: str, fields: dict[str, Any], warnings: list[str]
) -> Reference:
    doi = fields.get("doi")
    shown = {
        "Title": fields.get("title"),
        "Date": date.strip(),
        "In": fields.get("journal") or fields.get("journaltitle") or fields.get("booktitle"),
        "Publisher": fields.get("publisher"),
        "DOI": doi,
        "URL": fields.get("url") or (doi and f"https://doi.org/{doi}"),
        "Keywords": fields.get("keywords") or fields.get("keyword"),
    }
    header = [Field(name, str(value)) for name, value in shown.items() if value]
    header.insert(1, Field("Authors", ", ".join(authors), items=tuple(authors)))
    texts = [block("paragraph", str(fields.get(name) or "")) for name in ("abstract", "annote", "note")]
    kind = next((kind for kind, types in _KINDS.items() if type in types.split("|")), "")
    document = compose(key, texts, header, kind=kind, part=key, warnings=warnings)
    return Reference(document, _paths(str(fields.get("file") or "")))


def _paths(value: str) -> tuple[str, ...]:
    entries = filter(None, map(str.strip, regex.split(r"(?<!\\);", value)))
    paths = (found[1] if (found := _DESCRIBED_PATH.fullmatch(entry)) else entry for entry in entries)
    return tuple(regex.sub(r"\\([:;\\_&])", r"\1", path) for path in paths)

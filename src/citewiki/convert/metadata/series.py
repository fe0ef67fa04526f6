"""Reads the labels of numbered documents, such as "RFC 2616" or "ADR 12", and the lists that name them."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from citewiki.convert.metadata.headers import Field
from citewiki.text.patterns import lazy_compile

_NUMBERED = lazy_compile(r"(?P<series>[A-Za-z]{2,6})[-_ ]?#?(?P<number>\d{1,5})(?![^\W_]|[-.]\d)")
_LIST_SEPARATOR = lazy_compile(r"[,;]|\band\b|&|(?<=\d) (?=\d)")
_NOT_SERIES = {
    *("ID", "UID", "NO", "NR", "ZIP", "TEL", "PIN", "PMID", "IMG", "DSC"),
    *("YEAR", "DATE", "FY", "PAGE", "VERSION", "REVISION", "DRAFT"),
}
_EMPTY_VALUES = {"", "-", "—", "none", "n/a", "nothing", "null", "tbd"}


class Label(NamedTuple):
    text: str = ""
    """The usual form, such as "ADR 12"."""
    spelling: str = ""
    """The form that the document uses, such as "adr-012"."""


def find_label(fields: Sequence[Field], title: str, stem: str, *, has_standing: bool) -> Label:
    """Find the document's label in its header, its title or the name of its file."""
    for position, field in enumerate(fields):
        if text := _label_in_field(field, stem, is_first=position == 0):
            return Label(text, spelling=text)
    for name in (title, stem):
        match = _NUMBERED.match(name)
        if match and match["series"].upper() not in _NOT_SERIES:
            # "COVID-19 vaccines" and "note-3" have the shape of a label, so two more signs are needed.
            signs = (match["series"].isupper(), match["number"][0] == "0", has_standing)
            if sum(signs) >= 2:
                return Label(_usual_form(match), spelling=match[0])
    return Label()


def split_document_names(value: str, label: str) -> list[str]:
    """Return the documents that a list names. A bare number belongs to the series of `label`."""
    series = label.rpartition(" ")[0]
    parts = [part.strip(" .") for part in _LIST_SEPARATOR.split(value)]
    is_list_of_labels = all(part.isdecimal() or _NUMBERED.match(part) for part in parts if part)
    if not is_list_of_labels:
        # The value is a label with a remark after it, or else a title, which may hold commas.
        parts = parts[:1] if _NUMBERED.match(value) else [value.strip(" .")]
    return [_document_name(part, series) for part in parts if part.casefold() not in _EMPTY_VALUES]


def _label_in_field(field: Field, stem: str, *, is_first: bool) -> str:
    """A field such as "RFC: 2616" is a label if it opens the header, or if the file's name repeats it."""
    series = field.key
    if " " in field.key:
        series = "".join(word[0] for word in field.key.split())
    if not regex.fullmatch(r"\d{1,5}", field.value) or series.upper() in _NOT_SERIES:
        return ""
    number = int(field.value)
    is_in_file_name = regex.search(rf"(?i)(?<!\p{{L}}){regex.escape(series)}[-_ ]?0*{number}(?!\d)", stem)
    opens_header = is_first and regex.fullmatch("[A-Z]{2,6}", field.key)
    if not is_in_file_name and not opens_header:
        return ""
    return f"{series if series.istitle() else series.upper()} {number}"


def _document_name(text: str, series: str) -> str:
    if text.isdecimal():
        return f"{series} {int(text)}".strip()
    match = _NUMBERED.match(text)
    if not match:
        return text
    if match["series"].upper() == series.upper():
        return f"{series} {int(match['number'])}"
    if match["series"].isupper() and match[0] == text:
        return _usual_form(match)
    return text


def _usual_form(match: regex.Match[str]) -> str:
    return f"{match['series'].upper()} {int(match['number'])}"

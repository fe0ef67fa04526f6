"""Numbered series of documents, such as "RFC 2616" or "ADR 12", and how they name one another."""

from collections.abc import Sequence

import regex

from citewiki.convert.metadata.headers import Field

_NUMBERED = regex.compile(r"(?P<series>[A-Za-z]{2,6})[-_ ]?#?(?P<number>\d{1,5})(?![^\W_]|[-.]\d)")
_NOT_SERIES = {
    "ID",
    "UID",
    "NO",
    "NR",
    "ZIP",
    "TEL",
    "PIN",
    "PMID",
    "YEAR",
    "DATE",
    "PAGE",
    "IMG",
    "DSC",
    "FY",
    "VERSION",
    "REVISION",
    "DRAFT",
}
_NOTHING = {"", "-", "—", "none", "n/a", "nothing", "null", "tbd"}


def label_of(fields: Sequence[Field], title: str, stem: str, has_standing: bool) -> tuple[str, str]:
    """The document's label, and the way that the document spells it."""
    for position, field in enumerate(fields):
        series = "".join(word[0] for word in field.key.split()) if " " in field.key else field.key
        if regex.fullmatch(r"\d{1,5}", field.value) and series.upper() not in _NOT_SERIES:
            in_name = rf"(?i)(?<!\p{{L}}){regex.escape(series)}[-_ ]?0*{int(field.value)}(?!\d)"
            if regex.search(in_name, stem) or (position == 0 and regex.fullmatch("[A-Z]{2,6}", field.key)):
                label = f"{series if series.istitle() else series.upper()} {int(field.value)}"
                return label, label
    for name in (title, stem):
        found = _NUMBERED.match(name)
        if found and found["series"].upper() not in _NOT_SERIES:
            # "COVID-19 vaccines" and "note-3" have the shape of a label, and are none.
            signs = (found["series"].isupper(), found["number"][0] == "0", has_standing)
            if sum(signs) >= 2:
                return _label(found), found[0]
    return "", ""


def names_in(value: str, label: str) -> tuple[str, ...]:
    """The documents that a list names. A bare number is one of the series of `label`."""
    series = label.rpartition(" ")[0]
    parts = [part.strip(" .") for part in regex.split(r"[,;]|\band\b|&|(?<=\d) (?=\d)", value)]
    if not all(part.isdecimal() or _NUMBERED.match(part) for part in parts if part):
        parts = [value.strip(" .")] if not _NUMBERED.match(value) else parts[:1]
    return tuple(_name(part, series) for part in parts if part.casefold() not in _NOTHING)


def _name(part: str, series: str) -> str:
    if part.isdecimal():
        return f"{series} {int(part)}".strip()
    found = _NUMBERED.match(part)
    if found and found["series"].upper() == series.upper():
        return f"{series} {int(found['number'])}"
    return _label(found) if found and found["series"].isupper() and found[0] == part else part


def _label(found: regex.Match[str]) -> str:
    return f"{found['series'].upper()} {int(found['number'])}"

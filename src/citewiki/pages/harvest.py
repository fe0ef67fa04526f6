"""Telling what a person wrote in a page from what citewiki generated there."""

from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.pages.frontmatter import harvest_frontmatter, split_frontmatter
from citewiki.pages.sheet import Sheet
from citewiki.pages.weave import Line, fingerprint, properties_of, weave
from citewiki.records.pages import Note, Page, Personal

_KEPT_WORDS = 0.6
"""A line that holds this share of a missing line's words is an edit of that line."""
_FOOTNOTE_MARK = regex.compile(r"\[\^(\w+)\]")


def harvest(text: str, sheet: Sheet, page: Page) -> Personal:
    """`sheet` is the page as it was laid out when its file was last written."""
    frontmatter, body = split_frontmatter(text.replace("\r\n", "\n"))
    written = [
        replace(line, text=row) for line in weave(sheet, page) for row in line.text.split("\n") if row.strip()
    ]
    notes = _notes(body.split("\n"), written, page)
    return replace(harvest_frontmatter(frontmatter, properties_of(sheet, page)), notes=notes)


def _notes(rows: list[str], written: list[Line], page: Page) -> tuple[Note, ...]:
    kept, missing = _align(rows, written)
    generated = {*page.printed.lines.split(), *page.printed.earlier.split()}
    generated -= {fingerprint(line.text) for line in kept.values()}
    missing = [line for line in missing if line.keys]
    quotes = {quote.id for quote in page.quotes}
    notes: list[Note] = []
    after, section, open_from = "", "", None
    for number, row in enumerate(rows):
        if not row.strip():
            continue
        line = kept.get(number)
        if line is None and fingerprint(row) in generated:
            open_from = None
            continue
        original = line or _original(row, missing)
        cites = tuple(mark for mark in _FOOTNOTE_MARK.findall(row) if mark in quotes)
        if original and original.keys:
            if original.note or line is None:
                notes.append(Note(row, after, section, replaces=original.keys, cites=cites))
            after, section, open_from = original.keys[-1], original.section, None
        elif open_from is None:
            tight = number > 0 and bool(rows[number - 1].strip())
            notes.append(Note(row, after, section, tight, cites=cites))
            open_from = number
        else:
            text = "\n".join(rows[open_from : number + 1])
            notes[-1] = replace(notes[-1], text=text, cites=notes[-1].cites + cites)
    return tuple(notes)


def _align(rows: list[str], written: list[Line]) -> tuple[dict[int, Line], list[Line]]:
    """The rows that stand as they were written, by number, and the written lines that stand nowhere."""
    numbers = [number for number, row in enumerate(rows) if row.strip()]
    now = [rows[number].strip() for number in numbers]
    matcher = SequenceMatcher(None, [line.text.strip() for line in written], now, autojunk=False)
    kept = {
        numbers[new + offset]: written[old + offset]
        for old, new, size in matcher.get_matching_blocks()
        for offset in range(size)
    }
    present = set(now)
    return kept, [line for line in written if line.text.strip() not in present]


def _original(row: str, missing: list[Line]) -> Line | None:
    """Take from `missing` the line that this row is an edit of."""
    words = set(regex.findall(r"\w+", row))

    def likeness(line: Line) -> float:
        own = set(regex.findall(r"\w+", line.text))
        same_citation = set(line.cites) & set(_FOOTNOTE_MARK.findall(row))
        return len(own & words) / max(len(own), 1) + (_KEPT_WORDS if same_citation else 0)

    best = max(missing, key=likeness, default=None)
    if best is None or likeness(best) < _KEPT_WORDS:
        return None
    missing.remove(best)
    return best

"""The sections of a format 1 page as one list of statements, in the order and the forms that its file had.

In format 1 a statement was plain text with a form and some labels, and the renderer did the rest.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import regex

from citewiki.core.records.ids import derive_id
from citewiki.core.records.statements import heading_key
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line

Record = dict[str, Any]

FIXED_HEADINGS = {
    "details": "Details",
    "across": "Across sources",
    "disagreements": "Disagreements",
    "questions": "Open questions",
}
OPENINGS = {"gap": "Not stated", "illustration": "Made-up example"}
"""Without these words, such a passage could read as a fact. The keys are those of `schema/words/`."""

_SECTION_ORDER = {"lead": 0, "fields": 1, "across": 3, "disagreements": 4, "questions": 5}
_TOPIC_ORDER = 2
_LONGEST_PARAGRAPH = 4
_SENTENCE_ENDS = tuple(".?!。？！")
_CODE_SPAN = lazy_compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_CODE_PLACEHOLDER = "\ue000"


@dataclass(frozen=True)
class _OldStatement:
    id: str
    text: str
    cites: list[str]
    by: str
    saw: list[str]
    kind: str = "fact"
    form: str = "paragraph"
    group: str = ""
    """It names a paragraph, or labels an item, a table's row or a timeline's entry."""
    column: str = ""
    heading: str = ""
    corner: str = ""


Headings = tuple[str, ...]


class Article:
    """It converts the sections when it is made. `statements` has the result, as JSON of format 2."""

    def __init__(self, sections: list[Record], quotes: list[Record]) -> None:
        self.statements: list[Record] = []
        self.renamed_keys: dict[str, str] = {}
        """For the key of each piece of the old page that has another key in the new one, that key."""
        self._quotes = {quote["id"]: quote for quote in quotes}
        outline: dict[Headings, list[tuple[str, _OldStatement]]] = {(): []}
        for section in sorted(sections, key=lambda entry: _SECTION_ORDER.get(entry["name"], _TOPIC_ORDER)):
            name = section["name"]
            statements = [_OldStatement(**fields) for fields in section.get("statements", [])]
            for statement in _with_findings_as_headings(name, statements):
                headings = self._headings(name, statement)
                outline.setdefault(headings[:1], [])
                outline.setdefault(headings, []).append((self._form(name, statement), statement))
        for headings, entries in outline.items():
            self._add_blocks(headings, entries)

    def _headings(self, section: str, statement: _OldStatement) -> Headings:
        headings: Headings = ()
        if section not in ("lead", "fields"):
            headings = (as_markdown(FIXED_HEADINGS.get(section, section)),)
            is_topic = section not in _SECTION_ORDER
            self.renamed_keys[f"#topic:{section}" if is_topic else f"#{section}"] = heading_key(headings)
        if statement.heading and section != "fields":
            headings = (*headings, as_markdown(statement.heading))
            self.renamed_keys[f"#{section}:{statement.heading}"] = heading_key(headings)
        return headings

    def _form(self, section: str, statement: _OldStatement) -> str:
        cited = [one_line(self._quotes[quote]["text"]) for quote in statement.cites if quote in self._quotes]
        if statement.by == "builtin" and cited == [statement.text]:
            return "quote"
        if section == "fields":
            return "fields"
        return "list" if section == "questions" else statement.form

    def _add_blocks(self, headings: Headings, entries: list[tuple[str, _OldStatement]]) -> None:
        """A heading had one table and one timeline, each where its first statement stood."""
        layouts: dict[str, Callable[[Headings, list[_OldStatement]], None]] = {
            "paragraph": self._add_paragraphs,
            "list": self._add_list,
            "fields": self._add_fields,
            "timeline": self._add_timeline,
            "table": self._add_table,
            "code": self._add_code,
            "quote": self._add_quotes,
        }
        forms = [form for form, _ in entries]
        placed = []
        for number, (form, statement) in enumerate(entries):
            place = forms.index(form) if form in ("table", "timeline") else number
            placed.append((place, form, statement))
        placed.sort(key=lambda entry: entry[0])
        for form, run in groupby(placed, key=lambda entry: entry[1]):
            layouts[form](headings, [statement for _, _, statement in run])

    def _add_paragraphs(self, headings: Headings, statements: list[_OldStatement]) -> None:
        for name, group in _groups(statements).items():
            block = ""
            previous_kind = ""
            for number, statement in enumerate(group):
                leaves_opening = previous_kind in OPENINGS and statement.kind != previous_kind
                if number == 0 or leaves_opening or (not name and number % _LONGEST_PARAGRAPH == 0):
                    block = _block_of(statement)
                    previous_kind = ""
                text, markdown = _wording(statement, previous_kind)
                self._add(statement, text, markdown, {"headings": headings, "block": block})
                self.renamed_keys[f"callout:{statement.id}"] = statement.id
                previous_kind = statement.kind

    def _add_list(self, headings: Headings, statements: list[_OldStatement]) -> None:
        block = ""
        previous_label = ""
        for statement in statements:
            label = "" if statement.form == "paragraph" else statement.group
            text, markdown = _wording(statement)
            if not label or label != previous_label:
                block = _block_of(statement)
            if label and label != previous_label:
                colon = "" if label.endswith(_SENTENCE_ENDS) else ":"
                text = f"{label}{colon} {text}"
                markdown = f"**{as_markdown(label)}**{colon} {markdown}"
            position = {"headings": headings, "block": block, "form": "item", "markers": ["-"]}
            self._add(statement, text, markdown, position)
            previous_label = label

    def _add_fields(self, headings: Headings, statements: list[_OldStatement]) -> None:
        self._add_list(headings, [replace(statement, form="list") for statement in statements])

    def _add_timeline(self, headings: Headings, statements: list[_OldStatement]) -> None:
        self._add_list(headings, sorted(statements, key=lambda statement: statement.group))

    def _add_table(self, headings: Headings, cells: list[_OldStatement]) -> None:
        columns = list(dict.fromkeys(cell.column for cell in cells))
        corner = next((cell.corner for cell in cells if cell.corner), "")
        table = {"headings": headings, "form": "row", "header": list(map(as_markdown, (corner, *columns)))}
        for label, row in _groups(cells).items():
            for cell in sorted(row, key=lambda statement: columns.index(statement.column)):
                text, markdown = _wording(cell)
                text = f"{label} — {cell.column}: {text}" if label else f"{cell.column}: {text}"
                position = table | {
                    "block": derive_id(*headings, label, length=6),
                    "row": as_markdown(label),
                    "column": columns.index(cell.column) + 1,
                }
                self._add(cell, text, markdown, position)

    def _add_code(self, headings: Headings, statements: list[_OldStatement]) -> None:
        for statement in statements:
            blocks: list[Record] = []
            for quote in self._quotes.values():
                if quote["id"] in statement.cites and quote.get("kind") == "code":
                    for line in range(quote["text"].count("\n") + 3):
                        old_key = f"code:{statement.id}:{quote['id']}:{line}"
                        self.renamed_keys[old_key] = f"code:{statement.id}:{len(blocks)}:{line}"
                    blocks.append({"code": quote["text"]})
            text, markdown = _wording(statement)
            position = {"headings": headings, "block": _block_of(statement)}
            self._add(statement, text, markdown, position, code=blocks)

    def _add_quotes(self, headings: Headings, statements: list[_OldStatement]) -> None:
        for statement in statements:
            self._add(statement, statement.text, escape(statement.text), {"headings": headings}, kind="quote")
            self.renamed_keys[f"quote:{statement.cites[0]}"] = statement.id

    def _add(self, old: _OldStatement, text: str, markdown: str, position: Record, **fields: object) -> None:
        statement = {
            "id": old.id,
            "text": text,
            "markdown": markdown,
            "cites": old.cites,
            "by": old.by,
            "saw": sorted(old.saw),
            "kind": "fact" if old.kind == "fact" else "inference",
            "position": position,
        }
        self.statements.append(statement | fields)


def as_markdown(text: str) -> str:
    """Return plain text as inline Markdown, in which what stands between backticks is code."""
    text = one_line(text.replace(_CODE_PLACEHOLDER, ""))
    spans = (match[0] for match in _CODE_SPAN.finditer(text))
    return regex.sub(
        _CODE_PLACEHOLDER, lambda _: next(spans), escape(_CODE_SPAN.sub(_CODE_PLACEHOLDER, text))
    )


def _wording(statement: _OldStatement, previous_kind: str = "") -> tuple[str, str]:
    """Return the statement's plain text and its Markdown."""
    text = statement.text
    if statement.kind in OPENINGS and statement.kind != previous_kind:
        text = f"{OPENINGS[statement.kind]}: {text}"
    question, _, reason = text.partition("? ")
    if statement.kind == "question" and reason and "`" not in question:
        return text, f"**{as_markdown(question)}?** {as_markdown(reason)}"
    return text, as_markdown(text)


def _with_findings_as_headings(section: str, statements: list[_OldStatement]) -> list[_OldStatement]:
    """A finding across sources stood in a callout, whose title was the name of its group."""
    if section != "across":
        return statements
    loose = [statement for statement in statements if statement.form == "paragraph" and not statement.heading]
    findings = {statement.group for statement in loose if statement.kind == "inference"}
    result = []
    for statement in statements:
        is_finding = statement in loose and statement.group in findings
        result.append(replace(statement, heading=statement.group) if is_finding else statement)
    return result


def _block_of(first: _OldStatement) -> str:
    return derive_id(first.id, length=6)


def _groups(statements: Iterable[_OldStatement]) -> dict[str, list[_OldStatement]]:
    groups: dict[str, list[_OldStatement]] = {}
    for statement in statements:
        groups.setdefault(statement.group, []).append(statement)
    return groups

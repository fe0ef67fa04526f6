"""A model's statements as paragraphs, lists, tables, timelines and callouts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from citewiki.pages.inline import Linker
from citewiki.pages.quoting import in_brief
from citewiki.pages.sheet import BLOCK, LINE, SPACE, Piece, Sheet
from citewiki.pages.weighing import is_outdated
from citewiki.records.pages import ACROSS, DETAILS, DISAGREEMENTS, FIELDS, LEAD, QUESTIONS, Section, Statement
from citewiki.text.escaping import escape, fenced
from citewiki.text.sentences import shorten

_LONGEST_PARAGRAPH = 4
_SENTENCE_ENDS = tuple(".?!。？！")
_CALLOUTS = {"inference": "tip", "illustration": "example"}


class Prose:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._linker = Linker(sheet)
        self._framed = ""
        """The kind of statement that the current heading has announced."""
        self._sections = {section.name: section for section in sheet.page.sections if section.statements}

    def add_opening(self) -> None:
        """The lead, the schema's fields, the sections by topic, Across sources and the disputes in prose."""
        if lead := self._sections.get(LEAD):
            self._add_statements(lead)
            self._sheet.summary = lead.statements[0].text.replace("`", "")
        if fields := self._sections.get(FIELDS):
            self._list(fields.statements, is_fields=True)
            self._sheet.properties |= {s.group: s.text for s in fields.statements}
        for name, section in self._sections.items():
            if name not in (LEAD, FIELDS, ACROSS, DISAGREEMENTS, QUESTIONS):
                self._sheet.heading(f"topic:{name}", self._sheet.words[name] if name == DETAILS else name)
                self._add_statements(section)
        self.add_section(ACROSS)
        self.add_section(DISAGREEMENTS)

    def add_section(self, name: str) -> None:
        if name in self._sections and name not in self._sheet.leave_out:
            self._sheet.heading(name)
            self._add_statements(self._sections[name])

    def _add_statements(self, section: Section) -> None:
        """A finding's heading says for all under it that it is an inference, as a callout's title does."""
        for heading in sorted(dict.fromkeys(own.heading for own in section.statements), key=bool):
            statements = [own for own in section.statements if own.heading == heading]
            is_finding = section.name == ACROSS and any(own.kind == "inference" for own in statements)
            self._framed = "inference" if heading and is_finding else ""
            if heading:
                label = f" *({self._sheet.say('inference')})*" if is_finding else ""
                self._sheet.add(f"#{section.name}:{heading}", f"### {escape(heading)}{label}")
            self._add_blocks(section, statements)
        self._framed = ""

    def _add_blocks(self, section: Section, statements: list[Statement]) -> None:
        """A heading has one table and one timeline, each where its first statement stands."""
        layouts: dict[str, Callable[[Sequence[Statement]], None]] = {
            "paragraph": self._paragraphs,
            "list": self._list,
            "table": self._table,
            "timeline": lambda entries: self._list(sorted(entries, key=lambda entry: entry.group)),
            "code": self._code,
            "callout": self._callouts,
        }
        forms = [_form(section, statement) for statement in statements]
        places = [forms.index(form) if form in ("table", "timeline") else n for n, form in enumerate(forms)]
        for form, run in groupby(sorted(range(len(forms)), key=places.__getitem__), key=forms.__getitem__):
            layouts[form]([statements[n] for n in run])

    def _paragraphs(self, statements: Sequence[Statement]) -> None:
        """A label such as "Inference:" reaches to the end of its paragraph, so a fact starts the next."""
        for name, group in _groups(statements).items():
            for index, statement in enumerate(group):
                is_after_label = group[index - 1].kind not in ("fact", self._framed)
                opens = index == 0 or (not name and index % _LONGEST_PARAGRAPH == 0)
                opens |= is_after_label and statement.kind == "fact"
                self._add(
                    statement, joint=BLOCK if opens else SPACE, shown="" if opens else group[index - 1].kind
                )

    def _list(self, statements: Sequence[Statement], *, is_fields: bool = False) -> None:
        for index, statement in enumerate(statements):
            is_labelled = bool(statement.group) and (is_fields or statement.form != "paragraph")
            if index and is_labelled and statement.group == statements[index - 1].group:
                self._add(statement, joint=SPACE, shown=statements[index - 1].kind)
            else:
                colon = "" if statement.group.endswith(_SENTENCE_ENDS) else ":"
                label = f"**{escape(statement.group)}**{colon} " if is_labelled else ""
                self._add(statement, f"- {label}", LINE if index else BLOCK)

    def _callouts(self, statements: Sequence[Statement]) -> None:
        for name, group in _groups(statements).items():
            kind = next((s.kind for s in group if s.kind in _CALLOUTS), None)
            if kind is None:
                self._paragraphs(group)
                continue
            title = self._sheet.say(kind) + (f": {escape(name)}" if name and kind == "inference" else "")
            for index, statement in enumerate(group):
                if index == 0 or not name:
                    self._sheet.add(f"callout:{statement.id}", f"> [!{_CALLOUTS[kind]}] {title}")
                    self._add(statement, "> ", LINE, shown=kind)
                else:
                    self._add(statement, joint=SPACE, shown=kind)

    def _table(self, cells: Sequence[Statement]) -> None:
        columns = list(dict.fromkeys(cell.column for cell in cells))
        stated = {cell.column for cell in cells if cell.kind != "inference"}
        shown = {column: "" if column in stated or self._framed else "inference" for column in columns}
        header = (escape(own) + (shown[own] and f" *({self._sheet.say(shown[own])})*") for own in columns)
        corner = escape(next((cell.corner for cell in cells if cell.corner), ""))
        self._sheet.add(f"header:{cells[0].id}", _row([corner, *header]))
        self._sheet.add(f"rule:{cells[0].id}", "|" + "---|" * (len(columns) + 1), LINE)
        for name, row in _groups(cells).items():
            label = self._linker.markdown(name)
            texts = [
                " ".join(self._text(cell, shown[column]) for cell in row if cell.column == column)
                for column in columns
            ]
            cites = tuple(quote for cell in row for quote in cell.cites)
            self._sheet.pieces.append(
                Piece(tuple(cell.id for cell in row), _row([label, *texts]), LINE, cites)
            )

    def _code(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            self._add(statement)
            for quote in self._sheet.page.quotes:
                if quote.id in statement.cites and quote.kind == "code":
                    for number, line in enumerate(fenced(quote.text).split("\n")):
                        self._sheet.add(
                            f"code:{statement.id}:{quote.id}:{number}", line, LINE if number else BLOCK
                        )

    def _add(self, statement: Statement, prefix: str = "", joint: str = BLOCK, shown: str = "") -> None:
        self._sheet.add(statement.id, prefix + self._text(statement, shown), joint, statement.cites)

    def _dating(self, statement: Statement) -> str:
        """A source may be superseded after it was cited. What rests on it alone then says whose it is."""
        sheet, page = self._sheet, self._sheet.page
        sources = {quote.source for quote in page.quotes if quote.id in statement.cites}
        if statement.column or page.of in sources or not all(is_outdated(sheet.view, own) for own in sources):
            return ""
        section = next(own.statements for own in page.sections if statement in own.statements)
        paragraph = " ".join(own.text for own in section if _stand_together(own, statement))
        cited = [sheet.view.source(own) for own in sorted(sources)]
        names = {own.metadata.short_title for own in cited} - {page.title}
        if any(name in paragraph for name in names):
            return ""
        return f" — *{escape(shorten(cited[0].metadata.short_title, 60))}{in_brief(sheet, cited[0])}*"

    def _text(self, statement: Statement, shown: str = "") -> str:
        """All but a fact or a question says what it is, unless what stands before it has `shown` that."""
        label = (
            ""
            if statement.kind in ("fact", "question", shown, self._framed)
            else f"*{self._sheet.say(statement.kind)}:* "
        )
        warning = self._dating(statement) if statement.kind == "fact" else ""
        return label + self._markdown(statement) + "".join(f"[^{q}]" for q in statement.cites) + warning

    def _markdown(self, statement: Statement) -> str:
        question, mark, why = statement.text.partition("? ")
        if statement.kind == "question" and why and "`" not in question:
            return f"**{self._linker.markdown(question + mark.strip())}** {self._linker.markdown(why)}"
        return self._linker.markdown(statement.text)


def _form(section: Section, statement: Statement) -> str:
    if section.name == QUESTIONS:
        return "list"
    is_loose_finding = section.name == ACROSS and not statement.heading
    if statement.form == "paragraph" and (is_loose_finding or statement.kind == "illustration"):
        return "callout"
    return statement.form


def _stand_together(other: Statement, statement: Statement) -> bool:
    """In one paragraph. A list goes with all that stands under its heading."""
    is_near = statement.form == "list" or (bool(other.group) and other.group == statement.group)
    return other is statement or (other.heading == statement.heading and is_near)


def _groups(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    groups: dict[str, list[Statement]] = {}
    for statement in statements:
        groups.setdefault(statement.group, []).append(statement)
    return groups


def _row(cells: Iterable[str]) -> str:
    """Text is escaped already. Here the pipes of links are."""
    return "| " + " | ".join(cell.replace("\\|", "|").replace("|", "\\|") for cell in cells) + " |"

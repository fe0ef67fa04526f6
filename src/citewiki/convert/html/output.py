"""Turning the paragraphs of a page into blocks, each with the list label or note mark that waits for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from citewiki.convert.blocks import block, text_of
from citewiki.convert.html.cascade import ListLabel
from citewiki.convert.html.formulas import Delimiters
from citewiki.convert.html.furniture import FURNITURE, Zone, is_furniture, is_worth_reporting
from citewiki.convert.html.paragraph import PageBlock, Paragraph
from citewiki.convert.inline.inline_code import with_runs
from citewiki.convert.inline.styled_text import PLAIN, TextStyle, note_mark, raised
from citewiki.convert.omissions import Omissions
from citewiki.core.records.documents import Block, BlockKind, Place, Run

_MEANINGFUL_SIGNS = "✓✔✗✘☐☑☒✅❌"


@dataclass(frozen=True, slots=True)
class Context:
    """What the elements around a piece of text make of it."""

    style: TextStyle = PLAIN
    zone: Zone = Zone.CONTENT
    delimiters: Delimiters = "none"
    list_depth: int = 0
    speaker: str = ""
    is_quoted: bool = False
    is_link: bool = False
    is_one_line: bool = False
    """The text goes into a cell, a heading or a row, where a block only starts a new line."""
    is_in_cell: bool = False
    is_in_inline_box: bool = False
    is_preformatted: bool = False


def is_bullet(label: str) -> bool:
    return label == "o" or not any(sign.isalnum() or sign in _MEANINGFUL_SIGNS for sign in label)


def typed_label(text: str) -> ListLabel:
    """Read a label that a page gives as text."""
    if re.fullmatch(r"[1-9][0-9]{0,8}\.", text):
        return ListLabel(number=int(text[:-1]))
    return ListLabel() if is_bullet(text) else ListLabel(text=text)


def label_text(label: ListLabel) -> str:
    if label.number:
        return f"{label.number}. "
    return "" if is_bullet(label.text.removeprefix("o")) else f"{label.text} "


class Output:
    def __init__(self, omissions: Omissions) -> None:
        self.omissions = omissions
        self.blocks: list[PageBlock] = []
        self.paragraph = Paragraph()
        self.waiting_item: tuple[ListLabel, int] | None = None
        """The label and the depth of a list item whose text has not come yet."""
        self.waiting_note = ""

    def write(self, text: str, context: Context) -> None:
        self.paragraph.add_text(text, context.style, is_link=context.is_link)

    def report(self, what: str, context: Context) -> None:
        """Count something that is left out, unless it stands among the site's furniture."""
        if context.zone == Zone.CONTENT:
            self.omissions.add(what)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Start afresh for a while, as for a cell, and then go on where the text was interrupted."""
        state = dict(vars(self))
        vars(self).update(vars(Output(self.omissions)))
        try:
            yield
        finally:
            vars(self).update(state)

    def page_block(self, draft: Block, context: Context, link_share: float = 0) -> PageBlock:
        if context.speaker:
            draft = replace(draft, place=Place(speaker=context.speaker))
        return PageBlock(draft, context.zone, link_share, context.is_quoted)

    def add(self, draft: Block, context: Context, link_share: float = 0) -> None:
        self.blocks.append(self.page_block(draft, context, link_share))

    def end_paragraph(self, context: Context, heading_level: int = 0) -> None:
        paragraph = self.paragraph
        self.paragraph = Paragraph()
        # A note's number on a line of its own waits for the note's text.
        is_bare_label = self.waiting_note and _is_label(paragraph.text(), self.waiting_note)
        if not paragraph.is_empty and not is_bare_label:
            self.add(self._draft(paragraph, context, heading_level), context, paragraph.link_share)
        self.blocks += paragraph.followers

    def end_waiting_item(self, context: Context) -> None:
        """Give a label a line of its own, where its item opens with a list, a table or code."""
        if self.waiting_item and label_text(self.waiting_item[0]):
            label, depth = self.waiting_item
            self.add(block("item", label_text(label), level=depth), context)
        self.waiting_item = None

    def _draft(self, paragraph: Paragraph, context: Context, heading_level: int) -> Block:
        label, level = self.waiting_item or (ListLabel(), 0)
        kind: BlockKind = "quote" if context.is_quoted else "paragraph"
        if self.waiting_item:
            kind = "item"
        if heading_level:
            kind = "heading"
            level = heading_level
        runs = paragraph.runs()
        if self.waiting_note:
            has_typed_number = not self.waiting_item and paragraph.text().split()[0] == self.waiting_note
            runs = runs if has_typed_number else _with_note_mark(runs, self.waiting_note)
            if label_text(label).rstrip(". ") == self.waiting_note:
                label = ListLabel()
        number = label.number if kind == "item" else 0
        runs = [Run("" if number else label_text(label)), *runs]
        self.waiting_item = None
        self.waiting_note = ""
        text = "".join(run.text for run in runs).strip()
        return with_runs(block(kind, text, level=level, number=number, links=paragraph.links), runs)


def _with_note_mark(runs: list[Run], label: str) -> list[Run]:
    """Start a note with its mark, in place of a raised number if it has one."""
    if _opens_with_label("".join(run.text for run in runs), label):
        return runs
    first = next(index for index, run in enumerate(runs) if run.text.strip())
    rest = runs[first + 1 :] if runs[first].text.strip() == raised(label) else runs[first:]
    return [Run(f"{note_mark(label)} "), *rest]


def _is_label(text: str, label: str) -> bool:
    return text.strip(" \n[].") in (label, raised(label))


def _opens_with_label(text: str, label: str) -> bool:
    return bool(re.match(rf"\s*(\[{re.escape(label)}\]|{re.escape(label)}[.):]\s)", text))


def without_furniture(page_blocks: list[PageBlock], omissions: Omissions) -> list[PageBlock]:
    """Drop the blocks that belong to the site. A heading goes or stays with the text after it."""
    kept: list[PageBlock] = []
    reported_count = 0
    is_next_kept = False
    for page_block in reversed(page_blocks):
        draft = page_block.block
        text = text_of(draft)
        is_kept = not is_furniture(text, page_block.zone, page_block.link_share)
        if draft.kind == "image":
            is_kept = page_block.zone == Zone.CONTENT
        elif draft.kind == "heading" and page_block.zone != Zone.CONTENT:
            # In the margin, a heading can be the article's title. In a menu, it heads only the menu.
            may_lead_content = page_block.zone == Zone.MARGIN
            leads_kept_text = is_next_kept and (may_lead_content or kept[-1].zone != Zone.CONTENT)
            is_title = draft.level == 1 and page_block.link_share < 1
            is_kept = is_title or (leads_kept_text and (may_lead_content or page_block.link_share < 1))
        if is_kept:
            kept.append(page_block)
        elif draft.kind != "image" and is_worth_reporting(text, page_block.link_share):
            reported_count += 1
        is_next_kept = is_kept
    # A page that is all furniture is kept, since that is all there is to read.
    if not kept:
        return page_blocks
    omissions.add(FURNITURE, reported_count)
    return kept[::-1]

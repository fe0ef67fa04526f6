"""What a commit does to one page, line by line, with the quotes behind each statement."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from citewiki.core.records.pages import OVERVIEW, SOURCE
from citewiki.core.records.proposals import DiffLine, Grounds, PageDiff, PageState
from citewiki.core.records.sources import Quote
from citewiki.render.page_layout import LINE, Fragment, PageLayout
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import LABELLED_TARGET_PATTERN

_LINE_OPENING = lazy_compile(r"(?m)^ *(?:> ?|- |\d+\. |#+ |\[![\w-]+\][+-]? ?|\| )+")
_MARKUP = lazy_compile(
    rf"\\(?P<kept>.)|(?:{LABELLED_TARGET_PATTERN}|\[\[)(?P<kept>[^\]]*)\]\]"
    r"|\[\^[^\]]+\]|\*|(?<=\s)\^[\w-]+$| \|$"
)
_NAVIGATION_KEYS = ("#", "rest:", "owner")
"""The keys of headings, and of the links between a page and its parts."""
_PROPERTIES_SHOWN_IN_BODY = ("type", "sources", "authors", "date", "standing")


def compare_layouts(old: PageLayout | None, new: PageLayout | None, needs_approval: bool) -> PageDiff:
    """One of the layouts may be missing. A line that only moves within its section is no change."""
    before = _distinct_lines(old)
    after = _distinct_lines(new)
    kept = set(before) & set(after)
    lines = []
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        lines += [replace(line, change="removed") for line in before[old_start:old_end] if line not in kept]
        lines += [line for line in after[new_start:new_end] if line not in kept]
    state: PageState = "updated"
    if old is None:
        state = "created"
    elif new is None:
        state = "removed"
    page = next(layout.page for layout in (new, old) if layout)
    return PageDiff(page.path, page.title, state, needs_approval, tuple(lines))


def _distinct_lines(layout: PageLayout | None) -> list[DiffLine]:
    if layout is None:
        return []
    lines = list(_body_lines(layout))
    if layout.page.type != OVERVIEW:
        lines += _conflict_lines(layout)
    lines += _property_lines(layout)
    if layout.page.type == SOURCE:
        # Any sentence of a committed source can be found and cited, so its page stands for them all.
        for sentence in layout.view.sentences(layout.page.of):
            lines.append(DiffLine("added", layout.words["full_text"], sentence.text))
    return list(dict.fromkeys(lines))


def _property_lines(layout: PageLayout) -> Iterator[DiffLine]:
    for name, value in layout.properties.items():
        if name in _PROPERTIES_SHOWN_IN_BODY:
            continue
        values = value if isinstance(value, list) else [value]
        for item in filter(None, values):
            yield DiffLine("added", "Properties", f"{name}: {item}")


def _conflict_lines(layout: PageLayout) -> Iterator[DiffLine]:
    """A page only links to its conflicts, so a reviewer is shown what stands behind each link."""
    section = layout.words["disagreements"]
    for conflict in layout.conflicts:
        state = layout.words[f"state_{conflict.state}"]
        yield DiffLine(
            "added", section, " ".join(filter(None, (conflict.question, f"{state}.", conflict.note)))
        )
        for answer in conflict.answers:
            verdict = f", {layout.words['holds']}" if answer.id == conflict.holds else ""
            for quote in answer.quotes:
                title = layout.view.source(quote.source).metadata.short_title
                yield DiffLine("added", section, f"{title}{verdict}: “{quote.text}”")


def _body_lines(layout: PageLayout) -> Iterator[DiffLine]:
    section = "Lead"
    quotes = {quote.id: quote for quote in layout.page.quotes}
    for part in (layout, *layout.parts):
        fragments = part.fragments
        if part is not layout:  # A part's title gives way to the heading of the list that it continues.
            fragments = [Fragment(("#",), layout.translate("quotes")), *fragments[1:]]
        for fragment in _with_whole_code_blocks(fragments):
            if fragment.keys[0].startswith("code:"):
                yield DiffLine("added", section, fragment.text)
                continue
            text = _plain_text(fragment.text)
            if fragment.keys[0].startswith("#"):
                section = text
            if _is_content(layout, fragment) and regex.search(r"\w", text):
                yield DiffLine("added", section, text, _cited_quotes(part, fragment, quotes))


def _with_whole_code_blocks(fragments: list[Fragment]) -> list[Fragment]:
    """Join the lines of each code block. Every character of code counts, and so does their order."""
    joined: list[Fragment] = []
    for fragment in fragments:
        if fragment.keys[0].startswith("code:") and fragment.separator == LINE:
            joined[-1] = replace(joined[-1], text=joined[-1].text + LINE + fragment.text)
        else:
            joined.append(fragment)
    return joined


def _cited_quotes(layout: PageLayout, fragment: Fragment, quotes: dict[str, Quote]) -> tuple[Grounds, ...]:
    quote_ids: list[str] = []
    for label in fragment.cites:
        quote_ids += layout.footnotes[label].quotes
    grounds = []
    for quote_id in dict.fromkeys(quote_ids):
        quote = quotes[quote_id]
        title = layout.view.source(quote.source).metadata.short_title
        grounds.append(Grounds(quote.source, title, quote.text))
    return tuple(grounds)


def _is_content(layout: PageLayout, fragment: Fragment) -> bool:
    if layout.page.type == OVERVIEW:
        return bool(fragment.cites)
    return not fragment.keys[0].startswith(_NAVIGATION_KEYS)


def _plain_text(markdown: str) -> str:
    """Generated Markdown escapes all that is no markup of citewiki's own, except in a code block."""
    if markdown.startswith("```"):
        return "\n".join(markdown.splitlines()[1:-1])
    return _MARKUP.sub(lambda match: match["kept"] or "", _LINE_OPENING.sub("", markdown)).strip()

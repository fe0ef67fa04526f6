"""Matching the titles in a reply with the pages that were offered."""

from collections.abc import Callable, Sequence

import regex

from citewiki.grounding.markdown.draft import Draft, DraftPage
from citewiki.text.names import name_key

_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    str.casefold,
    name_key,
    lambda title: regex.sub(r"[*_`\\\s]", "", title.casefold()),
)
"""From strict to loose. The last one is for a title that a writer did not escape, such as __init__."""


def pages_by_title(draft: Draft, titles: Sequence[str]) -> tuple[dict[str, DraftPage], list[DraftPage]]:
    """Return the draft of each offered page, and the other pages. One offered page needs no title."""
    offered: dict[str, list[DraftPage]] = {}
    others: dict[str, list[DraftPage]] = {}
    if len(titles) == 1 and draft.untitled.passages and not draft.pages:
        offered[titles[0]] = [draft.untitled]
    for page in draft.pages:
        title = matching_title(page.title, titles)
        if title is None:
            others.setdefault(name_key(page.title), []).append(page)
        else:
            offered.setdefault(title, []).append(page)
    written = {title: joined_pages(parts) for title, parts in offered.items()}
    return written, [joined_pages(parts) for parts in others.values()]


def joined_pages(parts: Sequence[DraftPage]) -> DraftPage:
    """One page from all that a draft gives under its title."""
    joined = DraftPage(parts[0].title, line=parts[0].line)
    for part in parts:
        joined.passages += part.passages
        joined.sections += [section for section in part.sections if section not in joined.sections]
        joined.replaces_page |= part.replaces_page
        joined.version = joined.version or part.version
    return joined


def matching_title(written: str, titles: Sequence[str]) -> str | None:
    for spell in _SPELLINGS:
        matches = [title for title in titles if spell(title) == spell(written)]
        if len(matches) == 1:
            return matches[0]
    return None

"""Matching the titles in a reply with the pages that were offered."""

from collections.abc import Callable, Sequence

import regex

from citewiki.grounding.markdown.draft import Draft, DraftPage
from citewiki.text.names import name_key


def _without_markup(title: str) -> str:
    """A writer may fail to escape a title such as __init__, which then loses its underscores."""
    return regex.sub(r"[*_`\\\s]", "", title.casefold())


_NORMALISERS: tuple[Callable[[str], str], ...] = (str, str.casefold, name_key, _without_markup)
"""Titles are compared in each of these forms, from the strictest to the loosest."""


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
    """Return one page from all that a draft gives under its title."""
    joined = DraftPage(parts[0].title, line=parts[0].line)
    for part in parts:
        joined.passages += part.passages
        joined.sections += [section for section in part.sections if section not in joined.sections]
        joined.replaces_page |= part.replaces_page
        joined.version = joined.version or part.version
    return joined


def matching_title(written: str, titles: Sequence[str]) -> str | None:
    """Return the one title that a writer meant, or None if there is none or there are several."""
    for normalise in _NORMALISERS:
        matches = [title for title in titles if normalise(title) == normalise(written)]
        if len(matches) == 1:
            return matches[0]
    return None

"""The lines of a page's file, and the generated fragments of which they are made."""

from dataclasses import dataclass, replace

import regex

from citewiki.core.records.pages import Note
from citewiki.render.page_layout import LINE, Fragment, PageLayout

FOOTNOTES_SECTION = "#footnotes"


@dataclass(frozen=True, slots=True)
class Line:
    """The generated fragments that share one line, or a person's note of any length."""

    text: str
    separator: str
    """What stands between this line and the one before it."""
    keys: tuple[str, ...] = ()
    """The keys of the fragments that it shows or replaces. Text that a person only added has none."""
    cites: tuple[str, ...] = ()
    section: str = ""
    """The key of the heading that it stands under."""
    note: Note | None = None
    """The person's note, if the line is not generated."""
    joined_from: tuple["Line", ...] = ()
    """Each fragment as a line by itself, if there are several."""

    def split(self) -> tuple["Line", ...]:
        """Return a line for each of its fragments."""
        return self.joined_from or (self,)

    def followed_by(self, other: "Line") -> "Line":
        """Return this line with another fragment at its end."""
        return replace(
            self,
            text=f"{self.text} {other.text}",
            keys=self.keys + other.keys,
            cites=self.cites + other.cites,
            joined_from=(*self.split(), other),
        )


def single_line_fragments(layout: PageLayout) -> list[Fragment]:
    """Return the layout's fragments. One of several lines is split, so that each can be edited by itself."""
    fragments = []
    for fragment in layout.fragments:
        fragments += split_at_line_ends(fragment)
    return fragments


def split_at_line_ends(fragment: Fragment) -> list[Fragment]:
    """Return a fragment for each line. The first keeps the keys, and the others get numbered ones."""
    if LINE not in fragment.text:
        return [fragment]
    first_text, *rest = regex.split(r"(\n+)", fragment.text.strip(LINE))
    separators = rest[::2]
    texts = rest[1::2]
    fragments = [replace(fragment, text=first_text)]
    for number, (separator, text) in enumerate(zip(separators, texts, strict=True), 1):
        key = f"line:{number}:{fragment.keys[0]}"
        cites = tuple(label for label in fragment.cites if f"[^{label}]" in text)
        fragments.append(Fragment(keys=(key,), text=text, separator=separator, cites=cites))
    return fragments


def keys_of(fragments: list[Fragment]) -> set[str]:
    keys: set[str] = set()
    for fragment in fragments:
        keys.update(fragment.keys)
    return keys

"""The syntax of a wikilink, such as `[[Page#Heading|label]]`. `markdown_links.py` finds a page's links."""

import regex

from citewiki.text.patterns import lazy_compile

WIKILINK_PATTERN = r"\[\[[^\[\]\n]+\]\]"
"""A whole link with no groups, for use inside other patterns."""

WIKILINK = lazy_compile(
    rf"""(?={WIKILINK_PATTERN}) \[\[
         (?P<address> (?P<target>[^\[\]|\#\n]*?) (?P<anchor>\#[^\[\]|\n]*?)? )
         (?: (?P<pipe>\\?\|) (?P<label>[^\[\]\n]*) )?
         \]\]""",
    regex.VERBOSE,
)
"""A link in its parts. The anchor includes its `#`. In a table, the pipe has a backslash before it."""

WIKILINK_OR_EMBED = lazy_compile(rf"(?P<embed>!)?{WIKILINK.pattern}", regex.VERBOSE)

LABELLED_TARGET_PATTERN = r"\[\[[^\[\]|]*\|"
"""The start of a link with a label, up to its pipe: the part that a reader does not see."""

SOURCE_TEXT_LINK = lazy_compile(r"\[\[text/(?P<name>[^#|\]\\]+)(?:#\^(?P<block>\w+))?[^\]]*\]\]")
"""A link to a source's file in text/. One that names a block is a citation."""

CITATION_START_PATTERN = r"\[\[text/[^\]]*#\^"


def label_of(link: regex.Match[str]) -> str:
    """Return the words that a link shows: its label, or else its address."""
    return link["label"] if link["pipe"] else link["address"]


def without_wikilinks(markdown: str) -> str:
    """Return the text with each link replaced by the words that it shows."""
    return WIKILINK.sub(label_of, markdown)

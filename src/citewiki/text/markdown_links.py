"""Finding the links and footnote marks of a Markdown page, as Obsidian reads them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import unquote

import regex

from citewiki.text.frontmatter import find_frontmatter
from citewiki.text.patterns import lazy_compile
from citewiki.text.wikilinks import WIKILINK

# Code, comments and formulas are tokens too, so that a link inside one is passed over.
_TOKEN = lazy_compile(
    r"""^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}) (?s:.*?) (?:^[ \t>]*(?P=fence)[`~]*[ \t\r]*$|\Z)
      | (?<=^[^\s>*+\d\[-].*\n(?:[ \t\r]*\n)+) (?:(?:\ {4}|\t).*(?:\n(?:[ \t\r]*\n)*|\Z))+
      | \\.
      | (?P<ticks>`++) (?:[^\n]|\n(?!\n))+? (?<!`)(?P=ticks)(?!`)
      | %%(?s:.*?)%% | <!--(?s:.*?)--> | \$\$ (?:[^\n$]|\n(?!\r?\n))+ \$\$
      | \$ (?![\s$]) [^\n$]+ (?<![\s\\]) \$ (?!\d)
      | <(?P<tag>code|pre)\b[^>]*> (?s:.*?) </(?P=tag)>
    """
    + f"| (?P<wikilink>{WIKILINK.pattern})"
    + r"""
      | \[\^ (?P<footnote>[^\[\]\s]+) \]
      | \[[^\[\]\n]*\] \( (?:<(?P<url>[^>\n]+)>|(?P<url>[^()\s]+)) (?:\ "[^"\n]*")? \)
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_EXTERNAL_URL = lazy_compile(r"[a-zA-Z][\w+.-]*:|//")


@dataclass(frozen=True, slots=True)
class Link:
    """A link to a file of the vault, or to a place in one."""

    target: str
    anchor: str
    line: int
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    """Where the whole link stands in the text."""


def find_links(markdown: str) -> Iterator[Link]:
    """Yield the links into the vault. Those in code, in comments and behind a backslash do not count."""
    for token, line in _tokens_with_lines(markdown):
        if token["wikilink"]:
            address = token["address"].removesuffix("\\")
        elif token["url"] and not _EXTERNAL_URL.match(token["url"]):
            address = unquote(token["url"])
        else:
            continue
        target, _, anchor = address.partition("#")
        yield Link(target=target.strip(), anchor=anchor.strip(), line=line, span=token.span())


def find_footnote_marks(markdown: str) -> Iterator[tuple[str, int]]:
    """Yield the label and the line of each footnote mark."""
    for token, line in _tokens_with_lines(markdown):
        if token["footnote"]:
            yield token["footnote"], line


def blank_markup(markdown: str, *, links: bool) -> str:
    """Return the text with blanks for its frontmatter, code and comments, and if asked for its links."""

    def blank(token: regex.Match[str]) -> str:
        is_link = token["wikilink"] or token["url"]
        if is_link and not links:
            return token[0]
        return regex.sub(r"[^\n]", " ", token[0])

    body_start = _body_start(markdown)
    return "\n" * markdown.count("\n", 0, body_start) + _TOKEN.sub(blank, markdown[body_start:])


def _tokens_with_lines(markdown: str) -> Iterator[tuple[regex.Match[str], int]]:
    """Frontmatter is not Markdown, so only a wikilink counts there."""
    body_start = _body_start(markdown)
    frontmatter_links = (token for token in _TOKEN.finditer(markdown, 0, body_start) if token["wikilink"])
    line = 1
    position = 0
    for token in chain(frontmatter_links, _TOKEN.finditer(markdown, body_start)):
        line += markdown.count("\n", position, token.start())
        position = token.start()
        yield token, line


def _body_start(markdown: str) -> int:
    frontmatter = find_frontmatter(markdown)
    return frontmatter.end if frontmatter else 0

"""The sentences of a freely written page, as a reader sees them, each with its line."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import regex

from citewiki.text.frontmatter import split_properties
from citewiki.text.markdown_links import find_links
from citewiki.text.sentences import one_line, split_sentences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINK = r"(?:\[\[[^\[\]\n]+\]\]|\[[^\[\]\n]*\]\([^()\s]+\))"
_CITATION = regex.compile(rf" ?[(（](?:[^\W\d]+[:.]? )?{_LINK}(?:[,;] ?{_LINK})*[)）]|\[\^[^\]\s]+\]:?")
_UNSEEN = regex.compile(r"!\[\[[^\]\n]+\]\]|\[![\w-]+\][+-]?.*| \^[\w-]+$|^\[[ x]\] ", regex.MULTILINE)
_COMMENT = regex.compile(r"%%.*?%%|<!--.*?-->", regex.DOTALL)
_WIKILINK = regex.compile(r"\[\[(?:[^\[\]\n|]*\||[^\[\]\n|#]*/)?([^\[\]\n#]+)(?:#[^\[\]\n]*)?\]\]")


@dataclass(frozen=True)
class Sentence:
    line: int
    text: str
    section: str = ""
    label: str = ""
    """A table cell's row and column."""
    links: tuple[str, ...] = ()
    """The targets of the links in its paragraph, or in its cell's row and column."""
    is_heading: bool = False

    @property
    def full_text(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


def sentences_of(markdown: str) -> Iterator[Sentence]:
    """Without properties, comments, blocks of code and citations in brackets."""
    body = split_properties(markdown)[1]
    above = "\n" * (markdown.count("\n") - body.count("\n"))
    tokens = _parser().parse(above + _COMMENT.sub(lambda own: "\n" * own[0].count("\n"), body))
    section, header, row = "", list[str](), list[str]()
    for opening, token in pairwise(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "tr_open":
            header, row = [] if opening.type == "thead_open" else header, []
        elif opening.type == "heading_open":
            section = one_line(_plain(token.content))
            yield Sentence(line, section, is_heading=True)
        elif opening.type == "th_open":
            header.append(token.content)
        elif opening.type == "td_open":
            row.append(token.content)
            yield from _cell(header, row, line, section)
        elif token.type == "inline":
            yield from _paragraph(token.content, line, section)


def _paragraph(markdown: str, line: int, section: str) -> Iterator[Sentence]:
    lines = [one_line(own) for own in _plain(markdown).split("\n")]
    text, start = "\n".join(lines), 0
    for sentence in split_sentences(text):
        start = max(start, text.replace("\n", " ").find(sentence[:20], start))
        yield Sentence(line + text.count("\n", 0, start), sentence, section, links=_targets(markdown))
        start += len(sentence)


def _cell(header: list[str], row: list[str], line: int, section: str) -> Iterator[Sentence]:
    """The last cell of the row so far. The first only names its row."""
    if len(row) > 1 or len(header) == 1:
        names = [row[0], header[len(row) - 1]] if len(row) > 1 else header
        label = ", ".join(filter(None, (one_line(_plain(name)) for name in names)))
        if text := one_line(_plain(row[-1])):
            yield Sentence(line, text, section, label, _targets(" ".join([*names, row[-1]])))


def _targets(markdown: str) -> tuple[str, ...]:
    return tuple(link.target for link in find_links(markdown))


def _plain(markdown: str) -> str:
    shown = _WIKILINK.sub(r"\1", _UNSEEN.sub("", _CITATION.sub("", markdown)))
    return "".join(map(_shown, _parser().parseInline(shown)[0].children or ()))


def _shown(token: "Token") -> str:
    marks = {"text": token.content, "code_inline": f"`{token.content}`", "softbreak": "\n", "hardbreak": "\n"}
    return marks.get(token.type, "")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("reference")

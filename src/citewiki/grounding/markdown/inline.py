"""Parses inline Markdown into a flat list of spans, and renders spans as safe Markdown or plain text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import regex

from citewiki.core.records.documents import CodeSpans
from citewiki.grounding.markdown.code import (
    GUARD,
    code_span,
    inline_math,
    spaced_apart,
    without_bars,
    without_guards,
)
from citewiki.grounding.markdown.syntax import parser
from citewiki.text.code_spans import latex_of, split_runs
from citewiki.text.escaping import escape
from citewiki.text.patterns import lazy_compile
from citewiki.text.sentences import one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

SpanKind = Literal["text", "code", "math", "page", "address", "mark"]

_EMPHASIS_DELIMITERS = {"em": "*", "strong": "**"}
_VERBATIM_DELIMITERS = {"code": "`", "math": "$"}
_PLACEHOLDER = "\ue000"
"""A private-use character that stands for a piece of markup while the text around it is escaped."""
_BARE_ADDRESS = lazy_compile(
    r"""
      \b [a-z][a-z0-9+.-]{1,20} :// [^\s<>"`]* [^\s<>"`.,;:!?)\]]  # without the punctuation after it
    | \b www\. [\w.-]* \w
    """,
    regex.VERBOSE,
)
_SAFE_ADDRESS = lazy_compile(r"https?://[\w.~:/?#@!&+,;=%-]+")


@dataclass(frozen=True, slots=True)
class Span:
    """A piece of a line that has one kind and one emphasis."""

    kind: SpanKind
    text: str
    target: str = ""
    """For a link, the title of the page or the address."""
    emphasis: tuple[str, ...] = ()
    """The emphasis delimiters that are open around it, outermost first."""


def spans_of(tokens: Iterable["Token"]) -> list[Span]:
    """Convert inline tokens to spans. An image becomes its words, and a line break becomes a space."""
    spans: list[Span] = []
    emphasis: tuple[str, ...] = ()
    link_start = 0
    address = ""
    for token in tokens:
        if token.type in ("em_open", "strong_open"):
            emphasis = (*emphasis, _EMPHASIS_DELIMITERS[token.tag])
        elif token.type in ("em_close", "strong_close"):
            emphasis = emphasis[:-1]
        elif token.type == "link_open":
            link_start = len(spans)
            address = str(token.attrs.get("href", ""))
        elif token.type == "link_close":
            label = "".join(span.text for span in spans[link_start:])
            spans[link_start:] = [Span("address", label, target=address, emphasis=emphasis)]
        else:
            distinct_emphasis = tuple(dict.fromkeys(emphasis))
            spans.append(replace(_token_to_span(token), emphasis=distinct_emphasis))
    return _merge_adjacent(spans)


@lru_cache(maxsize=8192)
def parse_inline(markdown: str) -> tuple[Span, ...]:
    """Parse one line of Markdown."""
    (paragraph,) = parser().parseInline(markdown)
    return tuple(spans_of(paragraph.children or ()))


def plain_text(spans: Iterable[Span]) -> str:
    """Return the words, with code in backticks and formulas between dollar signs."""
    pieces = []
    for span in spans:
        delimiter = _VERBATIM_DELIMITERS.get(span.kind, "")
        pieces.append(delimiter + span.text + delimiter)
    return one_line("".join(pieces))


def words_of(markdown: str) -> str:
    """Return the plain text of one line of Markdown."""
    return plain_text(parse_inline(markdown))


def link_by_title(span: Span) -> str | None:
    """Render a link to a page by the page's title, as drafts and the ledger hold it."""
    if span.text == span.target:
        return f"[[{span.target}]]"
    return f"[[{span.target}|{span.text}]]"


def link_as_words(_span: Span) -> str | None:
    """Render no link, so that only the link's words remain."""
    return None


def render_inline(spans: Sequence[Span], link: Callable[[Span], str | None] = link_by_title) -> str:
    """Return one line of Markdown. Where `link` returns None for a page, its words stand as text.

    An escape depends on its neighbours, so the text is escaped as a whole, with a placeholder for each
    piece of markup.
    """
    template = ""
    markup: list[str] = []
    open_emphasis: tuple[str, ...] = ()
    # The empty span at the end closes any emphasis that is still open.
    for span in (*spans, Span("text", "")):
        rendered = _render_markup(span, link)
        text = _PLACEHOLDER if rendered else span.text.replace(_PLACEHOLDER, "")
        if span.emphasis != open_emphasis and not text.isspace():
            closing, opening = _emphasis_delimiters(open_emphasis, span.emphasis)
            # A delimiter must touch its words, so white space moves outside the emphasis.
            has_space = template[-1:].isspace() or text[:1].isspace()
            template = template.rstrip()
            text = text.lstrip()
            if closing:
                template += _PLACEHOLDER
                markup.append(closing)
            if has_space:
                template += " "
            if opening:
                template += _PLACEHOLDER
                markup.append(opening)
            open_emphasis = span.emphasis
        template += text
        if rendered:
            markup.append(rendered)
    return _fill_placeholders(escape(template), markup)


def source_markdown(text: str, code: CodeSpans, *, is_cell: bool = False) -> str:
    """Return one line of Markdown that shows a source's text, with its inline code and its formulas."""
    if not code:
        return escape(text)
    spans = []
    for run in split_runs(text, code):
        if run.is_formula:
            latex = spaced_apart(latex_of(run))
            spans.append(Span("math", without_bars(latex) if is_cell else latex))
        else:
            spans.append(Span("code" if run.is_code else "text", run.text))
    return render_inline(spans)


def keep_addresses(spans: Iterable[Span], is_known: Callable[[str], bool]) -> list[Span]:
    """Keep only the links to known http(s) addresses.

    Any other link becomes its words, and any other bare address becomes code.
    """
    kept: list[Span] = []
    for span in spans:
        if span.kind == "address" and is_known(span.target) and _SAFE_ADDRESS.fullmatch(span.target):
            kept.append(span)
        elif span.kind in ("text", "address"):
            kept += _disable_bare_addresses(replace(span, kind="text", target=""), is_known)
        else:
            kept.append(span)
    return _merge_adjacent(kept)


def _token_to_span(token: "Token") -> Span:
    match token.type:
        case "code_inline":
            return Span("code", without_guards(token.content))
        case "math_inline" | "math_inline_double":
            return Span("math", token.content.strip())
        case "mark":
            return Span("mark", token.content)
        case "wikilink":
            return _wikilink_to_span(token.content)
        case "softbreak" | "hardbreak":
            return Span("text", " ")
        case _:
            return Span("text", token.content)


def _wikilink_to_span(wikilink: str) -> Span:
    """An embed becomes an ordinary link. In a table, the pipe before the label has a backslash."""
    body = wikilink.removeprefix("!").removeprefix("[[").removesuffix("]]")
    target, _, label = body.partition("|")
    title = one_line(target.removesuffix("\\")).strip("`")
    return Span("page", one_line(label).strip("`") or title, target=title)


def _merge_adjacent(spans: Iterable[Span]) -> list[Span]:
    """Drop empty spans, and join neighbouring spans of text or of code that have the same emphasis."""
    merged: list[Span] = []
    for span in spans:
        if not span.text:
            continue
        if merged and _can_merge(merged[-1], span):
            merged[-1] = replace(merged[-1], text=merged[-1].text + span.text)
        else:
            merged.append(span)
    return merged


def _can_merge(first: Span, second: Span) -> bool:
    return first.kind in ("text", "code") and first.kind == second.kind and first.emphasis == second.emphasis


def _render_markup(span: Span, link: Callable[[Span], str | None]) -> str | None:
    """Return the span as Markdown that needs no further escaping, or None if it is shown as text."""
    match span.kind:
        case "code":
            return code_span(span.text)
        case "math":
            return inline_math(span.text)
        case "page":
            return link(span)
        case "address" if _SAFE_ADDRESS.fullmatch(span.target):
            return f"[{escape(span.text)}]({span.target})"
        case _:
            return None


def _emphasis_delimiters(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, str]:
    """Return the closing and the opening delimiters that lead from the old emphasis to the new."""
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    closing = "".join(reversed(old[shared:]))
    opening = "".join(new[shared:])
    return closing, opening


def _fill_placeholders(template: str, markup: list[str]) -> str:
    """Put the pieces of markup into the escaped text, so that neither changes the meaning of the other."""
    line, *texts = template.split(_PLACEHOLDER)
    for piece, following_text in zip(markup, texts, strict=True):
        # An exclamation mark would turn a link into an embed.
        if piece.startswith("[") and line.endswith("!"):
            line = line[:-1] + "\\!"
        # Code must not touch code, nor a formula another formula.
        if piece[0] in "`$" and line.endswith(piece[0]):
            line += " "
        # A dollar sign that touches a digit is read as money.
        if piece.startswith("$") and line[-1:].isdigit():
            line += GUARD
        line += piece
        if piece.endswith("$") and following_text[:1].isdigit():
            line += GUARD
        # A bracket would turn a wikilink into a link to an address.
        if piece.endswith("]") and following_text.startswith("("):
            line += "\\"
        line += following_text
    return line


def _disable_bare_addresses(span: Span, is_known: Callable[[str], bool]) -> Iterator[Span]:
    """Turn the unknown addresses in a text into code, since Obsidian makes a link of any bare address."""
    start = 0
    for address in _BARE_ADDRESS.finditer(span.text):
        is_web_address = address[0].startswith(("http://", "https://", "www."))
        if is_web_address and is_known(address[0]):
            continue
        yield replace(span, text=span.text[start : address.start()])
        yield replace(span, kind="code", text=address[0])
        start = address.end()
    yield replace(span, text=span.text[start:])

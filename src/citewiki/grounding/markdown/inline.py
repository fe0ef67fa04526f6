"""Inline Markdown as a flat list of spans, and that list as safe Markdown or as plain text."""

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
from citewiki.text.sentences import one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

SpanKind = Literal["text", "code", "math", "page", "address", "mark"]
_EMPHASIS = {"em": "*", "strong": "**"}
_HOLE = "\ue000"
_ADDRESS = regex.compile(r"\b[a-z][a-z0-9+.-]{1,20}://[^\s<>\"`]*[^\s<>\"`.,;:!?)\]]|\bwww\.[\w.-]*\w")
_SAFE_ADDRESS = regex.compile(r"https?://[\w.~:/?#@!&+,;=%-]+")


@dataclass(frozen=True, slots=True)
class Span:
    kind: SpanKind
    text: str
    target: str = ""
    """The title of a page, or an address."""
    emphasis: tuple[str, ...] = ()
    """The delimiters that are open around it, outermost first."""


def spans_of(tokens: Iterable["Token"]) -> list[Span]:
    """Keep the nodes of the allow-list. An image becomes its words, and a line break a space."""
    spans: list[Span] = []
    emphasis: tuple[str, ...] = ()
    link_start = 0
    address = ""
    for token in tokens:
        if token.tag in _EMPHASIS:
            emphasis = (*emphasis, _EMPHASIS[token.tag]) if token.nesting > 0 else emphasis[:-1]
        elif token.type == "link_open":
            link_start, address = len(spans), str(token.attrs.get("href", ""))
        elif token.type == "link_close":
            label = "".join(span.text for span in spans[link_start:])
            spans[link_start:] = [Span("address", label, address, emphasis)]
        else:
            spans.append(replace(_span(token), emphasis=tuple(dict.fromkeys(emphasis))))
    return _joined(spans)


@lru_cache(maxsize=8192)
def parse_inline(markdown: str) -> tuple[Span, ...]:
    (paragraph,) = parser().parseInline(markdown)
    return tuple(spans_of(paragraph.children or ()))


def plain_text(spans: Iterable[Span]) -> str:
    """The words, with code in backticks and formulas between dollar signs."""
    fences = {"code": "`", "math": "$"}
    words = [fences.get(span.kind, "") + span.text + fences.get(span.kind, "") for span in spans]
    return one_line("".join(words))


def words_of(markdown: str) -> str:
    return plain_text(parse_inline(markdown))


def link_by_title(span: Span) -> str | None:
    """A link as a draft and the ledger hold it."""
    return f"[[{span.target}]]" if span.text == span.target else f"[[{span.target}|{span.text}]]"


def link_as_words(_span: Span) -> str | None:
    return None


def render_inline(spans: Sequence[Span], link: Callable[[Span], str | None] = link_by_title) -> str:
    """Write one line of Markdown. Where `link` gives no link for a page, its words stand as text.

    An escape depends on its neighbours, so the text is escaped whole, with a hole for each piece of markup.
    """
    skeleton = ""
    markup: list[str] = []
    open_emphasis: tuple[str, ...] = ()
    for span in (*spans, Span("text", "")):
        rendered = _markup(span, link)
        text = _HOLE if rendered else span.text.replace(_HOLE, "")
        if span.emphasis != open_emphasis and (text.strip() or not text):
            skeleton, text = _change_emphasis(skeleton, text, open_emphasis, span.emphasis, markup)
            open_emphasis = span.emphasis
        skeleton += text
        if rendered:
            markup.append(rendered)
    return _fill(escape(skeleton), markup)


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
    """Keep the links to known http(s) addresses. Another becomes its words, and a bare one code."""
    kept: list[Span] = []
    for span in spans:
        if span.kind == "address" and is_known(span.target) and _SAFE_ADDRESS.fullmatch(span.target):
            kept.append(span)
        elif span.kind in ("text", "address"):
            kept += _with_inert_addresses(replace(span, kind="text", target=""), is_known)
        else:
            kept.append(span)
    return _joined(kept)


def _span(token: "Token") -> Span:
    match token.type:
        case "code_inline":
            return Span("code", without_guards(token.content))
        case "math_inline" | "math_inline_double":
            return Span("math", token.content.strip())
        case "mark":
            return Span("mark", token.content)
        case "wikilink":
            target, _, label = token.content.removeprefix("!")[2:-2].partition("|")
            title = one_line(target.removesuffix("\\"))
            return Span("page", one_line(label).strip("`") or title.strip("`"), title.strip("`"))
        case "softbreak" | "hardbreak":
            return Span("text", " ")
        case _:
            return Span("text", token.content)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if not span.text:
            continue
        last = joined[-1] if joined else None
        if last and span.kind == last.kind in ("text", "code") and span.emphasis == last.emphasis:
            joined[-1] = replace(last, text=last.text + span.text)
        else:
            joined.append(span)
    return joined


def _markup(span: Span, link: Callable[[Span], str | None]) -> str | None:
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


def _change_emphasis(
    skeleton: str, text: str, old: tuple[str, ...], new: tuple[str, ...], markup: list[str]
) -> tuple[str, str]:
    """A delimiter must touch its words, so white space moves outside."""
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    gap = " " if skeleton[-1:].isspace() or text[:1].isspace() else ""
    closing, opening = "".join(reversed(old[shared:])), "".join(new[shared:])
    markup += filter(None, (closing, opening))
    return skeleton.rstrip() + _HOLE * bool(closing) + gap + _HOLE * bool(opening), text.lstrip()


def _fill(escaped: str, markup: list[str]) -> str:
    """Text beside a link must not make an embed or another link of it, and code must not touch code."""
    first, *texts = escaped.split(_HOLE)
    line = first
    for piece, text in zip(markup, texts, strict=True):
        if piece.startswith("[") and line.endswith("!"):
            line = line[:-1] + "\\!"
        if piece[0] in "`$" and line.endswith(piece[0]):
            line += " "
        # A dollar sign that touches a digit is read as money.
        if piece.startswith("$") and line[-1:].isdigit():
            line += GUARD
        if piece.endswith("$") and text[:1].isdigit():
            text = GUARD + text
        if piece.endswith("]") and text.startswith("("):
            text = "\\" + text
        line += piece + text
    return line


def _with_inert_addresses(span: Span, is_known: Callable[[str], bool]) -> Iterator[Span]:
    """Obsidian makes a link of any bare address."""
    start = 0
    for address in _ADDRESS.finditer(span.text):
        if not (address[0].startswith(("http://", "https://", "www.")) and is_known(address[0])):
            yield replace(span, text=span.text[start : address.start()])
            yield replace(span, kind="code", text=address[0])
            start = address.end()
    yield replace(span, text=span.text[start:])

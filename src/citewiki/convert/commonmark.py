"""Markdown as blocks, with GitHub's and Obsidian's additions. Raw HTML stays as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

import regex

from citewiki.convert.blocks import block, table
from citewiki.convert.headers import addresses_in
from citewiki.convert.images import image_block
from citewiki.convert.inline_code import with_runs
from citewiki.convert.prose import unwrapped
from citewiki.core.records.documents import Block, Place, Run

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_DEEPEST = 100
_WIKILINK = regex.compile(r"!?\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\](?!\()")
_PICTURE = regex.compile(r"(?i)\.(png|jpe?g|gif|webp|bmp|tiff?)\s*$")
_VERBATIM = regex.compile(r"\$\$[^$]{1,2000}\$\$|\$(?=\S)[^$\n`]{1,300}(?<=\S)\$(?!\d)")
_HIGHLIGHT = regex.compile(r"(?<![\w=])==(?=[^\s=])([^=]+)(?<=\S)==(?![\w=])")
_FENCE_OR_COMMENT = regex.compile(
    r"(?ms)^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|^ {0,3}(?P<comment><!--(?:(?!-->|<!--).)*+-->)[ \t]*$"
)
_CALLOUT = regex.compile(r"\[!([\w-]+)\][-+]?[ \t]*(.*)\n?")
_ANCHOR = regex.compile(r"\s(\^[\w-]+|\{#[\w-]+\})$")


@dataclass
class _List:
    next_number: int
    ordered: bool
    awaits_text: bool = False


def without_comments(text: str) -> tuple[str, int]:
    """The text with blank lines for each HTML comment that stands alone, and how many there were."""
    if "<!--" not in text:
        return text, 0
    count = 0

    def blank(found: regex.Match[str]) -> str:
        nonlocal count
        count += bool(found["comment"])
        return "\n" * found[0].count("\n") if found["comment"] else found[0]

    return _FENCE_OR_COMMENT.sub(blank, text), count


def markdown_blocks(text: str) -> Iterator[Block]:
    lists: list[_List] = []
    quotes, lead = 0, ""
    lines = text.split("\n")
    tokens = iter(_parser().parse(text))
    for token in tokens:
        if token.level >= _DEEPEST - 1:
            raise RecursionError
        place = Place(line=token.map[0] + 1 if token.map else 0)
        match token.type:
            case "heading_open":
                words, links, runs = _inline(next(tokens))
                yield with_runs(block("heading", words, place, level=int(token.tag[1]), links=links), runs)
            case "inline" if _is_pictures_alone(token):
                yield from _pictures(token, place, remote=True)
            case "inline":
                words, links, runs = _inline(token)
                paragraph = block("paragraph", lead + words, place, links=links)
                yield from _prose(with_runs(paragraph, [Run(lead), *runs]), lists, quotes)
                yield from _pictures(token, place, remote=False)
                lead = ""
            case "fence" | "code_block":
                yield block("code", token.content, Place(line=place.line + (token.type == "fence")))
            case "table_open":
                yield _table(tokens, place, lines)
            case "footnote_reference_open":
                lead = f"[{token.meta['label']}] "
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case _:
                _follow_lists(token, lists)


def _is_pictures_alone(token: Token) -> bool:
    return token.content.startswith("![") and all(
        child.type in ("image", "softbreak") or (child.type == "text" and not child.content.strip())
        for child in token.children or ()
    )


def _pictures(token: Token, place: Place, *, remote: bool) -> Iterator[Block]:
    """A remote image amid words is a badge or an emoji."""
    for child in token.children or ():
        if child.type == "image" and (remote or not str(child.attrs["src"]).startswith(("http", "//"))):
            picture = image_block(_inline(child)[0], target=_target(str(child.attrs["src"])))
            yield replace(picture, place=place)


def _target(address: str) -> str:
    return address if "://" in address else unquote(address)


def _follow_lists(token: Token, lists: list[_List]) -> None:
    if token.type.endswith("_list_open"):
        lists.append(_List(int(token.attrs.get("start", 1)) - 1, token.tag == "ol"))
    elif token.type.endswith("_list_close"):
        lists.pop()
    elif token.type == "list_item_open":
        lists[-1].next_number += 1
        lists[-1].awaits_text = True


def _prose(draft: Block, lists: list[_List], quotes: int) -> Iterator[Block]:
    if lists and lists[-1].awaits_text:
        lists[-1].awaits_text = False
        yield replace(draft, kind="item", level=len(lists), number=lists[-1].next_number * lists[-1].ordered)
    elif quotes and (callout := _CALLOUT.match(draft.sentences[0])):
        kind, title, rest = callout[1].capitalize(), callout[2], draft.sentences[0][callout.end() :]
        label = Run(f"{kind}:")
        if title:
            title_runs = (label, *_runs_between(draft.runs, callout.start(2), callout.end(2)))
            yield with_runs(
                replace(draft, kind="quote", sentences=(f"{kind}: {title}",), runs=()), title_runs
            )
        runs = _runs_between(draft.runs, callout.end(), len(draft.sentences[0]))
        body = replace(draft, kind="quote", sentences=(rest if title else f"{kind}: {rest}",), runs=())
        yield with_runs(body, runs if title else (label, *runs))
    else:
        yield replace(draft, kind="quote") if quotes else draft


def _runs_between(runs: Iterable[Run], start: int, end: int) -> Iterator[Run]:
    offset = 0
    for run in runs:
        yield replace(run, text=run.text[max(start - offset, 0) : max(end - offset, 0)])
        offset += len(run.text)


def _table(tokens: Iterator[Token], place: Place, lines: list[str]) -> Block:
    rows: list[list[str]] = []
    links: list[str] = []
    runs: list[Run] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            words, found, cell_runs = _inline(token)
            rows[-1].append(words)
            links += found
            runs += cell_runs
        elif token.type == "tr_close" and len(rows) > 1:
            rows[-1] += _surplus_cells(lines[place.line - 1 + len(rows)], len(rows[0]))
    return with_runs(table(rows, place, links), runs)


def _surplus_cells(line: str, width: int) -> list[str]:
    """GitHub's rules drop the cells of a row that is wider than its header."""
    return regex.split(r"(?<!\\)\|", line.lstrip("> \t").rstrip().removeprefix("|").removesuffix("|"))[width:]


def _inline(token: Token) -> tuple[str, list[str], list[Run]]:
    """Return the text, the targets of its links, and its runs."""
    runs: list[Run] = []
    words: list[str] = []
    links: list[str] = []
    for child in token.children or ():
        known = len(words)
        match child.type:
            case "text":
                words.append(_HIGHLIGHT.sub(r"\1", child.content) if "==" in child.content else child.content)
                links += addresses_in(child.content)
            case "softbreak" | "hardbreak":
                words.append("\n")
            case "link_open":
                links.append(_target(str(child.attrs["href"])))
            case "image":
                words.append(_inline(child)[0])
            case "footnote_ref":
                words.append(f"[{child.meta['label']}]")
            case "s_open" | "s_close":
                # Without its marks, struck text would read as if it held.
                words.append("~~")
            case _:
                words.append(child.content)
                links += child.meta.get("links", ())
        runs += [Run(text, is_code=child.type == "code_inline") for text in words[known:]]
    return unwrapped(_ANCHOR.sub("", "".join(words))), links, runs


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "![" and _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    is_embed = found[0][0] == "!"
    if not silent and is_embed and _PICTURE.search(found[1]):
        state.push("image", "img", 0).attrs["src"] = quote(found[1].strip())
    elif not silent:
        token = state.push("wikilink", "", 0)
        token.content = (not is_embed and found[2]) or found[1].strip("#").replace("#", " > ")
        token.meta["links"] = [found[1].partition("#")[0]]
    state.pos = found.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    """Stars and underscores in a formula emphasise nothing."""
    found = state.src[state.pos] == "$" and _VERBATIM.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("formula", "", 0).content = found[0]
    state.pos = found.end()
    return True


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("js-default", {"html": False, "maxNesting": _DEEPEST})
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("escape", "formula", _formula)
    return parser

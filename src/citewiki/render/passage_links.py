"""A passage's links: those that its writer made, and one at the first mention of any other page."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import Span, parse_inline, render_inline
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.text.escaping import split_label
from citewiki.text.mentions import find_mentions
from citewiki.text.names import folded_words
from citewiki.text.references import names_a_source

_SOURCE_SUFFIX = regex.compile(r" \(source \w+\)$")


class Linker:
    """Links are looked up at each render, so none leads to a page that has gone or that the view lacks."""

    def __init__(self, sheet: PageLayout, statements: Iterable[Statement]) -> None:
        self._view, self._page = sheet.view, sheet.page
        self._paths: dict[str, str | None] = {}
        self._linked = {sheet.page.path}
        for statement in statements:
            for cell in statement.cells if "[[" in statement.markdown else ():
                targets = (span.target for span in parse_inline(cell) if span.kind == "page")
                self._linked.update(filter(None, map(self._path_of, targets)))

    def markdown(self, stored: str) -> str:
        spans = [part for span in parse_inline(stored) for part in self._with_mentions(span)]
        return render_inline(spans, self._link)

    def _link(self, span: Span) -> str | None:
        path = self._path_of(span.target)
        if path is None or path == self._page.path:
            return None
        return page_link(path, _SOURCE_SUFFIX.sub("", span.text))

    def _path_of(self, target: str) -> str | None:
        """A writer may also link as Obsidian does, by a path or to a heading."""
        if target not in self._paths:
            page = _SOURCE_SUFFIX.sub("", target).partition("#")[0]
            titles = dict.fromkeys(filter(None, (target, page, posixpath.basename(page))))
            card = next(filter(None, map(self._view.card_titled, titles)), None)
            self._paths[target] = card.path if card else None
        return self._paths[target]

    def _with_mentions(self, span: Span) -> Iterator[Span]:
        """Code becomes a link only where all of it is a name."""
        if span.kind not in ("text", "code"):
            yield span
            return
        text, done = span.text, 0
        keys = self._view.keys_starting_with(folded_words(text))
        mentions = find_mentions(text, keys, {key.split()[0] for key in keys})
        for key, start, end in sorted(mentions, key=lambda mention: (mention[1], -mention[2])):
            words = text[start:end]
            if start < done or split_label(words)[1] != words or (span.kind == "code" and words != text):
                continue
            path = self._mentioned(key, words)
            if path and path not in self._linked:
                self._linked.add(path)
                self._paths[path] = path
                if start > done:
                    yield replace(span, text=text[done:start])
                yield replace(span, kind="page", text=words, target=path)
            elif path:
                yield replace(span, text=text[done:end])
            done = end if path else done
        if text[done:]:
            yield replace(span, text=text[done:])

    def _mentioned(self, key: str, words: str) -> str | None:
        if card := self._view.card(self._view.key_meant_in(key, self._page.quotes)):
            return card.path
        source = self._view.source_known_as(key) if names_a_source(key, words) else None
        return source and self._view.source(source).page_path

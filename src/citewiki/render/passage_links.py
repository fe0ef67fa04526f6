"""A passage's links: those that its writer made, and one at the first mention of any other page."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace

from citewiki.core.records.statements import Statement
from citewiki.grounding.markdown.inline import Span, parse_inline, render_inline
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.text.escaping import split_label
from citewiki.text.mentions import find_mentions
from citewiki.text.names import folded_words
from citewiki.text.patterns import lazy_compile
from citewiki.text.references import names_a_source
from citewiki.text.subject_keys import names_a_subject

_SOURCE_SUFFIX = lazy_compile(r" \(source \w+\)$")


class PassageLinker:
    """Renders the passages of one page with their links, in reading order.

    Links are looked up at each render, so none leads to a page that has gone or that the view lacks.
    """

    def __init__(self, layout: PageLayout, statements: Iterable[Statement]) -> None:
        self._view = layout.view
        self._page = layout.page
        self._paths_by_target: dict[str, str | None] = {}
        self._linked_paths = {layout.page.path}
        """The pages whose mentions need no link, because the page links to them already."""
        for statement in statements:
            if "[[" in statement.markdown:
                self._linked_paths.update(self._paths_linked_by_writer(statement))

    def render(self, stored_markdown: str) -> str:
        """Return the stored Markdown of a passage as it stands in the page."""
        spans: list[Span] = []
        for span in parse_inline(stored_markdown):
            spans.extend(self._link_mentions(span))
        return render_inline(spans, self._render_link)

    def _paths_linked_by_writer(self, statement: Statement) -> Iterator[str]:
        for cell in statement.cells:
            for span in parse_inline(cell):
                path = self._resolve(span.target) if span.kind == "page" else None
                if path:
                    yield path

    def _render_link(self, span: Span) -> str | None:
        path = self._resolve(span.target)
        if path is None or path == self._page.path:
            return None
        return page_link(path, _SOURCE_SUFFIX.sub("", span.text))

    def _resolve(self, target: str) -> str | None:
        if target not in self._paths_by_target:
            self._paths_by_target[target] = self._find_path(target)
        return self._paths_by_target[target]

    def _find_path(self, target: str) -> str | None:
        """Look a target up as a title. A writer may also link as Obsidian does, by a path or to a heading."""
        page_name = _SOURCE_SUFFIX.sub("", target).partition("#")[0]
        for title in dict.fromkeys([target, page_name, posixpath.basename(page_name)]):
            card = self._view.card_titled(title) if title else None
            if card:
                return card.path
        return None

    def _link_mentions(self, span: Span) -> Iterator[Span]:
        """Split the span, with a link at each first mention. Code is linked only if all of it is a name."""
        if span.kind not in ("text", "code"):
            yield span
            return
        text = span.text
        position = 0
        for key, start, end in self._find_mentions(text):
            words = text[start:end]
            fits_a_label = split_label(words)[1] == words
            if start < position or not fits_a_label or (span.kind == "code" and words != text):
                continue
            path = self._mentioned_path(key, words, fits_subject=names_a_subject(key, text, start, end))
            if not path:
                continue
            if path in self._linked_paths:
                yield replace(span, text=text[position:end])
            else:
                self._linked_paths.add(path)
                self._paths_by_target[path] = path
                if start > position:
                    yield replace(span, text=text[position:start])
                yield replace(span, kind="page", text=words, target=path)
            position = end
        if text[position:]:
            yield replace(span, text=text[position:])

    def _find_mentions(self, text: str) -> list[tuple[str, int, int]]:
        """Return the key, start and end of each name in the text, from the left and the longest first."""
        keys = self._view.keys_starting_with(folded_words(text))
        first_words = {key.split()[0] for key in keys}
        mentions = find_mentions(text, keys, first_words)
        return sorted(mentions, key=lambda mention: (mention[1], -mention[2]))

    def _mentioned_path(self, key: str, words: str, *, fits_subject: bool) -> str | None:
        """Return the path of the page of the subject, or else of the source, that these words name.

        A proper name such as "Angers" does not fit the subject "anger", unless it is that page's very title.
        """
        card = self._view.card(self._view.key_meant_in(key, self._page.quotes))
        if card and (fits_subject or card.title == words):
            return card.path
        source_id = self._view.source_known_as(key) if names_a_source(key, words) else None
        if not source_id:
            return None
        return self._view.source(source_id).page_path

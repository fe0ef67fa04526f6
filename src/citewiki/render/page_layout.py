"""A page while it is being laid out, before a person's text joins it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from citewiki.core.records.conflicts import Conflict
from citewiki.core.records.ids import derive_id
from citewiki.core.records.layout import Layout
from citewiki.core.records.pages import PART, Page
from citewiki.core.records.sources import Source
from citewiki.core.records.statements import Footnote
from citewiki.render.links import page_link
from citewiki.store.schema import Schema
from citewiki.store.schema.wording import words_in
from citewiki.store.view import View
from citewiki.text.escaping import escape

SPACE, LINE, BLOCK = " ", "\n", "\n\n"
PART_BYTES = 40_000


@dataclass(frozen=True, slots=True)
class Piece:
    """A line, or one statement in a line. Its keys stay the same from one render to the next."""

    keys: tuple[str, ...]
    text: str
    joint: str = BLOCK
    """What stands between it and the piece before."""
    cites: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """An item of a list that may run over into further parts."""

    key: str
    text: str
    group: Piece | None = None
    """A heading that stands over it and its like, or the title of a callout that holds them."""
    code: tuple[str, ...] = ()
    """The lines of a fenced block that follows its text."""


@dataclass(frozen=True, slots=True)
class LazyPage:
    """A part that is laid out only when it is wanted."""

    page: Page
    signature: str
    """Of all that shapes it, besides what it reads through its view."""
    lay_out: Callable[[View], "PageLayout"]


def part_path(layout: Layout, owner: str, name: str) -> str:
    """Return where a part of the page at the path `owner` goes."""
    return f"{layout.folder(PART)}/{layout.in_home(owner).removesuffix('.md')} ({name}).md"


@dataclass
class PageLayout:
    page: Page
    view: View
    schema: Schema
    words: dict[str, str]
    properties: dict[str, object] = field(default_factory=dict)
    pieces: list[Piece] = field(default_factory=list)
    overflows: list["PageLayout"] = field(default_factory=list)
    deferred: list[LazyPage] = field(default_factory=list)
    summary: str = ""
    leave_out: tuple[str, ...] = ()
    disputes: list[Conflict] = field(default_factory=list)
    footnotes: dict[str, Footnote] = field(default_factory=dict)
    """Of its passages, by label."""

    @classmethod
    def start(cls, page: Page, view: View, schema: Schema, sources: Sequence[Source] = ()) -> "PageLayout":
        schema = schema.for_origins(source.origin for source in sources)
        language = schema.language_for(source.metadata.language for source in sources)
        return cls._titled(page, view, schema, language, kind=sources[0].kind if sources else "")

    @classmethod
    def of_wiki(cls, page: Page, view: View, schema: Schema, title: str) -> "PageLayout":
        """For a page on all sources. `title` names a fixed word that stands for the page's own title."""
        schema = schema.for_origins(view.count_sources_by("origin") if schema.subschemas else ())
        return cls._titled(
            page, view, schema, schema.language_for(view.count_sources_by("language").elements()), title
        )

    @classmethod
    def _titled(
        cls, page: Page, view: View, schema: Schema, language: str, title: str = "", kind: str = ""
    ) -> "PageLayout":
        sheet = cls(page, view, schema, words_in(language) | schema.headings)
        sheet.leave_out = schema.page_type(page.type, kind).leave_out
        sheet.properties = {"type": page.type, "aliases": list(page.aliases), "tags": list(page.tags)}
        sheet.add("title", f"# {sheet.say(title) if title else escape(page.title)}")
        return sheet

    @cached_property
    def parts(self) -> list["PageLayout"]:
        """All of them, once the page is laid out."""
        return [*self.overflows, *(own.lay_out(self.view) for own in self.deferred)]

    def of(self, page: str) -> "PageLayout | None":
        """Itself or one of its parts, without laying out the others."""
        ready = (own for own in (self, *self.overflows) if own.page.id == page)
        return next(
            chain(ready, (own.lay_out(self.view) for own in self.deferred if own.page.id == page)), None
        )

    def say(self, word: str) -> str:
        return escape(self.words[word])

    def add(self, key: str, text: str, joint: str = BLOCK, cites: Iterable[str] = ()) -> None:
        self.pieces.append(Piece((key,), text, joint, tuple(cites)))

    def add_code(self, key: str, lines: Sequence[str], *, indent: str) -> None:
        """Add the lines of a fenced block that belongs to the piece with this key."""
        for number, line in enumerate(lines):
            self.add(f"code:{key}:{number}", (indent + line).rstrip(), LINE)

    def heading(self, name: str, title: str = "") -> None:
        self.add(f"#{name}", f"## {escape(title) or self.say(name)}")

    def listing(self, name: str, entries: Sequence[Entry], *, budget: float, title: str = "") -> None:
        """A section with as many entries as fit the budget of bytes, and links to the rest."""
        if entries and name not in self.leave_out:
            self.heading(name, title)
            self.overflow(name, self.fill(entries, budget), title)

    def fill(self, entries: Sequence[Entry], budget: float) -> Sequence[Entry]:
        """Add entries until the budget is spent, and return the rest."""
        for index, entry in enumerate(entries):
            opens = index == 0 or entry.group != entries[index - 1].group
            budget -= len("\n".join([entry.text, *entry.code]).encode()) + (
                len(entry.group.text.encode()) if opens and entry.group else 0
            )
            if budget < 0 and index:
                return entries[index:]
            if opens and entry.group:
                self.pieces.append(entry.group)
            if entry.group and entry.group.text.startswith("> [!"):
                self.add(entry.key, f"> - {entry.text}", LINE)
                self.add_code(entry.key, entry.code, indent=">   ")
            else:
                self.add(entry.key, f"- {entry.text}", BLOCK if opens else LINE)
                self.add_code(entry.key, entry.code, indent="  ")
        return ()

    def overflow(self, name: str, entries: Sequence[Entry], title: str = "") -> None:
        more = self.words["continued"].format(count=len(entries))
        parts: dict[str, str] = {}
        while entries:
            label = f"{title or self.words[name]} {len(parts) + 1}"
            part = self.part(f"{name} {len(parts) + 1}", label)
            entries = part.fill(entries, PART_BYTES)
            parts[part.page.path] = label
        if len(parts) == 1:
            self.add(f"rest:{name}", page_link(next(iter(parts)), more))
        elif parts:
            links = (page_link(path, label) for path, label in parts.items())
            self.add(f"rest:{name}", f"*{escape(more)}:* {' · '.join(links)}")

    def part(self, name: str, title: str) -> "PageLayout":
        self.overflows.append(self._begin_part(self._part_page(name, title), self.view))
        return self.overflows[-1]

    def defer(
        self,
        name: str,
        title: str,
        members: Iterable[str],
        fill: Callable[["PageLayout"], None],
        *,
        is_whole_title: bool = False,
    ) -> Page:
        """A part that a commit passes over for as long as its members, and what `fill` read, stay."""
        page = self._part_page(name, title)
        if is_whole_title:
            page = replace(page, title=title)

        def lay_out(view: View) -> PageLayout:
            part = replace(self._begin_part(page, view), disputes=[])
            fill(part)
            return part

        signature = derive_id(page.path, page.title, *self.words.values(), *self.leave_out, *members)
        self.deferred.append(LazyPage(page, signature, lay_out))
        return page

    def _part_page(self, name: str, title: str) -> Page:
        owner = self.page
        path = part_path(self.view.index.layout, owner.path, name)
        return Page(derive_id(owner.id, name), PART, path, f"{owner.title}: {title}", of=owner.id)

    def _begin_part(self, page: Page, view: View) -> "PageLayout":
        owner = self.page
        part = PageLayout(page, view, self.schema, self.words, {"type": PART}, leave_out=self.leave_out)
        part.disputes = self.disputes
        part.add("title", f"# {escape(page.title)}")
        part.add("owner", f"{self.say('part_of')} {page_link(owner.path, owner.title)}.")
        return part

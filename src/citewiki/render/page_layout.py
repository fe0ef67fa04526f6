"""A page while it is being laid out, before a person's edits are merged into it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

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

# The separators that can stand before a fragment. It continues a line, starts a line or starts a block.
SPACE = " "
LINE = "\n"
BLOCK = "\n\n"

_OVERFLOW_PART_BYTES = 40_000


@dataclass(frozen=True, slots=True)
class Fragment:
    """A generated line, or one statement in a line."""

    keys: tuple[str, ...]
    """They stay the same from one render to the next. The ledger anchors a person's edits to them."""
    text: str
    separator: str = BLOCK
    """What stands between this fragment and the one before it."""
    cites: tuple[str, ...] = ()
    """The labels of the footnotes that it refers to."""


@dataclass(frozen=True, slots=True)
class ListEntry:
    """An item of a list that may overflow into further parts."""

    key: str
    text: str
    group: Fragment | None = None
    """The heading that it shares with its neighbours, or the title of the callout that holds them."""
    code: tuple[str, ...] = ()
    """The lines of a fenced block that follows its text."""


@dataclass(frozen=True, slots=True)
class LazyPage:
    """A part that is laid out only when it is needed."""

    page: Page
    signature: str
    """A hash of everything that shapes the part, apart from what it reads through its view."""
    lay_out: Callable[[View], "PageLayout"]


def part_path(vault_layout: Layout, owner_path: str, name: str) -> str:
    """Return the path of the part with this name of the page at `owner_path`."""
    owner_stem = vault_layout.in_home(owner_path).removesuffix(".md")
    return f"{vault_layout.folder(PART)}/{owner_stem} ({name}).md"


@dataclass
class PageLayout:
    """The generated content of one page. A layout function starts it and appends fragments to it."""

    page: Page
    view: View
    schema: Schema
    words: dict[str, str]
    """The fixed headings and phrases in the page's language, by name."""
    properties: dict[str, object] = field(default_factory=dict)
    fragments: list[Fragment] = field(default_factory=list)
    overflow_parts: list["PageLayout"] = field(default_factory=list)
    """The parts that were laid out with the page, for the ends of its long lists."""
    lazy_parts: list[LazyPage] = field(default_factory=list)
    summary: str = ""
    leave_out: tuple[str, ...] = ()
    """The names of the sections that the schema does not want on this type of page."""
    conflicts: list[Conflict] = field(default_factory=list)
    footnotes: dict[str, Footnote] = field(default_factory=dict)
    """The footnotes of the page's passages, by label."""

    @classmethod
    def start(cls, page: Page, view: View, schema: Schema, sources: Sequence[Source] = ()) -> "PageLayout":
        """Start a page with its title. Its sources decide on the schema and the language."""
        schema = schema.for_origins(source.origin for source in sources)
        language = schema.language_for(source.metadata.language for source in sources)
        source_kind = sources[0].kind if sources else ""
        layout = cls._start_untitled(page, view, schema, language=language, source_kind=source_kind)
        layout.add("title", f"# {escape(page.title)}")
        return layout

    @classmethod
    def start_wiki_wide(cls, page: Page, view: View, schema: Schema, *, title_name: str) -> "PageLayout":
        """Start a page that covers all sources. Its title is the fixed phrase with this name."""
        schema = schema.for_origins(view.count_sources_by("origin") if schema.subschemas else ())
        language = schema.language_for(view.count_sources_by("language").elements())
        layout = cls._start_untitled(page, view, schema, language=language)
        layout.add("title", f"# {layout.translate(title_name)}")
        return layout

    @classmethod
    def _start_untitled(
        cls, page: Page, view: View, schema: Schema, *, language: str, source_kind: str = ""
    ) -> "PageLayout":
        return cls(
            page=page,
            view=view,
            schema=schema,
            words=words_in(language) | schema.headings,
            properties={"type": page.type, "aliases": list(page.aliases), "tags": list(page.tags)},
            leave_out=schema.page_type(page.type, source_kind).leave_out,
        )

    @cached_property
    def parts(self) -> list["PageLayout"]:
        """All parts, with the lazy ones laid out. Read this only after the page is complete."""
        return self.overflow_parts + [lazy_part.lay_out(self.view) for lazy_part in self.lazy_parts]

    def layout_of(self, page_id: str) -> "PageLayout | None":
        """Return this layout or that of one of its parts, without laying out the other parts."""
        for layout in (self, *self.overflow_parts):
            if layout.page.id == page_id:
                return layout
        for lazy_part in self.lazy_parts:
            if lazy_part.page.id == page_id:
                return lazy_part.lay_out(self.view)
        return None

    def translate(self, name: str) -> str:
        """Return the fixed phrase with this name in the page's language, escaped for Markdown."""
        return escape(self.words[name])

    def more_label(self, count: int) -> str:
        """Return the phrase which says that so many items are listed elsewhere. It is not escaped."""
        return self.words["continued"].format(count=count)

    def add(self, key: str, text: str, separator: str = BLOCK) -> None:
        self.fragments.append(Fragment((key,), text, separator))

    def add_code(self, key: str, lines: Sequence[str], *, indent: str) -> None:
        """Add the lines of a fenced block that belongs to the fragment with this key."""
        for number, line in enumerate(lines):
            self.add(f"code:{key}:{number}", (indent + line).rstrip(), LINE)

    def add_heading(self, name: str, title: str = "") -> None:
        """Start a section. Without a title, the heading is the fixed phrase with the section's name."""
        self.add(f"#{name}", f"## {escape(title) or self.translate(name)}")

    def add_list_section(
        self, name: str, entries: Sequence[ListEntry], *, max_bytes: float, title: str = ""
    ) -> None:
        """Add a section with as many entries as fit, and links to the parts that hold the rest."""
        if not entries or name in self.leave_out:
            return
        self.add_heading(name, title)
        remaining = self.add_entries(entries, max_bytes=max_bytes)
        self.add_overflow(name, remaining, title=title)

    def add_entries(self, entries: Sequence[ListEntry], *, max_bytes: float) -> Sequence[ListEntry]:
        """Add as many entries as fit, but at least one. Return the rest."""
        size = 0
        for index, entry in enumerate(entries):
            starts_group = index == 0 or entry.group != entries[index - 1].group
            size += len("\n".join([entry.text, *entry.code]).encode())
            if starts_group and entry.group:
                size += len(entry.group.text.encode())
            if size > max_bytes and index > 0:
                return entries[index:]
            self._add_entry(entry, starts_group=starts_group)
        return ()

    def add_overflow(self, name: str, entries: Sequence[ListEntry], *, title: str = "") -> None:
        """Put the entries into as many parts as they need, and add a line of links to those parts."""
        more = self.more_label(len(entries))
        labels_by_path: dict[str, str] = {}
        while entries:
            number = len(labels_by_path) + 1
            label = f"{title or self.words[name]} {number}"
            part = self._start_part(self._part_page(f"{name} {number}", label), self.view)
            self.overflow_parts.append(part)
            entries = part.add_entries(entries, max_bytes=_OVERFLOW_PART_BYTES)
            labels_by_path[part.page.path] = label
        if len(labels_by_path) == 1:
            (path,) = labels_by_path
            self.add(f"rest:{name}", page_link(path, more))
        elif labels_by_path:
            links = " · ".join(page_link(path, label) for path, label in labels_by_path.items())
            self.add(f"rest:{name}", f"*{escape(more)}:* {links}")

    def add_lazy_part(
        self,
        *,
        name: str,
        title: str,
        members: Iterable[str],
        fill: Callable[["PageLayout"], None],
        is_whole_title: bool = False,
    ) -> Page:
        """Add a part that a commit skips while its members, and all that `fill` read, are unchanged.

        The part's title starts with the title of this page, unless `is_whole_title` is set.
        """
        page = self._part_page(name, title)
        if is_whole_title:
            page = replace(page, title=title)

        def lay_out(view: View) -> PageLayout:
            part = self._start_part(page, view)
            part.conflicts = []
            fill(part)
            return part

        signature = derive_id(page.path, page.title, *self.words.values(), *self.leave_out, *members)
        self.lazy_parts.append(LazyPage(page=page, signature=signature, lay_out=lay_out))
        return page

    def _add_entry(self, entry: ListEntry, *, starts_group: bool) -> None:
        if starts_group and entry.group:
            self.fragments.append(entry.group)
        is_in_callout = entry.group is not None and entry.group.text.startswith("> [!")
        if is_in_callout:
            self.add(entry.key, f"> - {entry.text}", LINE)
            self.add_code(entry.key, entry.code, indent=">   ")
        else:
            self.add(entry.key, f"- {entry.text}", BLOCK if starts_group else LINE)
            self.add_code(entry.key, entry.code, indent="  ")

    def _part_page(self, name: str, title: str) -> Page:
        owner = self.page
        return Page(
            id=derive_id(owner.id, name),
            type=PART,
            path=part_path(self.view.index.layout, owner.path, name),
            title=f"{owner.title}: {title}",
            of=owner.id,
        )

    def _start_part(self, page: Page, view: View) -> "PageLayout":
        part = PageLayout(
            page=page,
            view=view,
            schema=self.schema,
            words=self.words,
            properties={"type": PART},
            leave_out=self.leave_out,
            conflicts=self.conflicts,
        )
        part.add("title", f"# {escape(page.title)}")
        part.add("owner", f"{self.translate('part_of')} {page_link(self.page.path, self.page.title)}.")
        return part

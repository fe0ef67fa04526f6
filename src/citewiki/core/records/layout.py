"""Where a vault keeps its pages and sources. An adopted wiki has a layout of its own."""

import posixpath
from dataclasses import dataclass, field
from typing import Literal

LAYOUT_FILE = "ledger/layout.json"

SCHEMA_NAMES = frozenset({"agents.md", "claude.md", "gemini.md", "schema.md", "citewiki-schema.md"})
_NO_PAGES = ("text", "ledger", "raw")
OWN_FOLDERS = {
    "source": "sources",
    "query": "queries",
    "comparison": "comparisons",
    "theme": "themes",
    "part": "more",
}

Naming = Literal["title", "kebab-case", "snake_case", "Title-Case", "Title_Case"]


@dataclass(frozen=True)
class Layout:
    """Paths are relative to the vault, and "" is the vault itself."""

    adopted: bool = False
    home: str = "wiki"
    """The folder of citewiki's index, and of each kind of page that has no folder in `folders`."""
    pages: tuple[str, ...] = ("wiki",)
    sources: tuple[str, ...] = ("raw",)
    """Folders or single files, as are `pages`."""
    apart: tuple[str, ...] = ()
    """Folders among the pages that hold none, such as templates."""
    folders: dict[str, str] = field(default_factory=dict)
    naming: Naming = "title"
    above: bool = False
    """Its owner works in the folder above, so commands find the vault from there too."""

    @property
    def index(self) -> str:
        return self._fixed("index")

    @property
    def log(self) -> str:
        return self._fixed("log")

    @property
    def overview(self) -> str:
        return self._fixed("overview")

    @property
    def schema(self) -> str:
        return "citewiki-schema.md" if self.adopted else "AGENTS.md"

    @property
    def subschemas(self) -> str:
        return "citewiki-schemas" if self.adopted else "schemas"

    def folder(self, kind: str, default: str = "") -> str:
        """Where a new page of this type goes. `default` is the schema's folder for it."""
        return self.folders.get(kind, posixpath.join(self.home, default or OWN_FOLDERS.get(kind, kind)))

    def in_home(self, path: str) -> str:
        """The path as seen from `home`, where it lies there."""
        return path.removeprefix(f"{self.home}/")

    def is_source(self, path: str) -> bool:
        return lies_in(path, *self.sources)

    def is_page(self, path: str) -> bool:
        """Whether a file here is a page or a log, whoever wrote it."""
        name = posixpath.basename(path).casefold()
        is_schema = self.adopted and name in SCHEMA_NAMES and posixpath.dirname(path) in ("", self.home)
        return name.endswith(".md") and not is_schema and lies_in(path, *self.pages) and not self.bars(path)

    def bars(self, path: str) -> bool:
        """Whether no page lies at or under this path."""
        return lies_in(path, *self.sources, *self.apart, *_NO_PAGES, self.subschemas)

    def _fixed(self, name: str) -> str:
        """In an adopted wiki `[[index]]` must go on meaning its owner's, so the name differs too."""
        return posixpath.join(self.home, f"citewiki-{name}.md" if self.adopted else f"{name}.md")


def lies_in(path: str, *places: str) -> bool:
    return any(not place or path == place or path.startswith(f"{place}/") for place in places)

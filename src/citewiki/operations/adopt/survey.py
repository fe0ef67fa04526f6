"""Learning a wiki's layout and names. Nothing is written here."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import regex

from citewiki.core.records.layout import SCHEMA_NAMES, Layout, Naming, lies_in
from citewiki.core.records.pages import COMPARISON, OVERVIEW, PART, QUERY, SOURCE, THEME
from citewiki.operations.adopt.classify_files import Sorted, Sorter
from citewiki.operations.adopt.conventions import conventions
from citewiki.operations.adopt.root import CannotAdoptError, NoWikiError, find_root, subfolders
from citewiki.store.free_pages import FreePage
from citewiki.store.vault import Vault, is_vault
from citewiki.text.page_kinds import NAVIGATION

_STAND_INS = {
    "concept": ("page", "entity"),
    "entity": ("concept", "page"),
    **dict.fromkeys((SOURCE, QUERY, COMPARISON, THEME), ("page",)),
    PART: (),
}
"""Whose folder a type shares, where the wiki has none for it."""
_PLURALS = {"concept": "concepts", "entity": "entities"}


@dataclass(frozen=True)
class Survey:
    vault: str
    is_new: bool
    layout: Layout
    kinds: dict[str, int]
    """How many pages of each type its owner has."""
    aliases: int
    schemas: list[str]
    """The owner's files of instructions. citewiki never changes them."""
    outside: list[str]
    """The named sources that lie outside the vault. A vault does not remember those."""
    warnings: list[str]


def survey(start: Path, sources: Sequence[Path]) -> Survey:
    start = start.expanduser().resolve()
    vault = Vault(root := find_root(start))
    named = [_named(vault, own) for own in sources]
    inside = [own for own in named if not Path(own).is_absolute()]
    known = vault.layout if is_vault(root) else Layout(True, _home(root), sources=())
    known = replace(known, sources=tuple(own for own in (*known.sources, *inside) if own != "raw"))
    sorter = Sorter(root, known)
    found = sorter.sort()
    has_links = any(sorter.leads_to[page.path] for page in found.pages)
    if not (is_vault(root) or has_links or (found.pages and known.home)):
        raise NoWikiError(root, "it has no Markdown pages that link to each other, and none in wiki/")
    schemas = _schemas(root, known.home)
    layout = _learned(known, found, is_new=not is_vault(root))
    layout = replace(
        layout, above=known.above or root.parent == start or any(own[:3] == "../" for own in schemas)
    )
    outside = [own for own in named if own not in inside]
    return Survey(
        str(root),
        not is_vault(root),
        layout,
        dict(sorted(Counter(page.type for page in found.pages).items())),
        sum(len(page.aliases) for page in found.pages),
        schemas,
        outside,
        [*_warnings(root, layout, found, has_outside=bool(outside)), *_passed_on(root, schemas, layout)],
    )


def _named(vault: Vault, path: Path) -> str:
    origin = vault.origin(path.expanduser())
    if not (vault.root / origin).exists():
        raise CannotAdoptError(f"There is no file or folder {path}. Check what you gave as a source.")
    is_hidden = not Path(origin).is_absolute() and "/." in f"/{origin}"
    if is_hidden or vault.root.is_relative_to(vault.root / origin):
        raise CannotAdoptError(f"{path} is hidden or holds the whole wiki. Name the folder of the sources.")
    return origin


def _home(root: Path) -> str:
    """The folder that all pages lie under, which is where the index is."""

    def has_index(folder: Path) -> bool:
        return any(file.name.casefold() == "index.md" for file in folder.iterdir())

    below = subfolders(root)
    homes = [own for name, own in below.items() if name != "raw" and has_index(own) and not has_index(root)]
    return below["wiki"].name if "wiki" in below else homes[0].name if len(homes) == 1 else ""


def _schemas(root: Path, home: str) -> list[str]:
    def within(folder: str) -> list[str]:
        names = (file.name for file in sorted((root / folder).glob("*.*")))
        return [
            posixpath.join(folder, own)
            for own in names
            if own.casefold() in SCHEMA_NAMES - {Layout(True).schema}
        ]

    return list(dict.fromkeys(within("") + within(home))) or within("..")


def _learned(known: Layout, found: Sorted, *, is_new: bool) -> Layout:
    """A later adoption adds to what the first one learned, so that no page of citewiki's has to move."""
    sources = {*known.sources, *found.sources}
    layout = replace(
        known,
        pages=(known.home, *(own for own in found.page_places if not lies_in(own, known.home))),
        sources=tuple(sorted(sources if "raw" in map(str.casefold, sources) else {"raw", *sources})),
        apart=tuple(found.apart),
        naming=_naming(found.pages) if is_new else known.naming,
    )
    folders = _folders(layout, found.pages) | known.folders
    beside = sorted({own for own in folders.values() if not lies_in(own, *layout.pages)})
    return replace(layout, folders=folders, pages=(*layout.pages, *beside))


def _folders(layout: Layout, pages: Sequence[FreePage]) -> dict[str, str]:
    votes = Counter((page.type, _folder_of(layout, page)) for page in pages)
    theirs = {kind: folder for (kind, folder), _ in reversed(votes.most_common())}
    folders = {kind: own for kind, own in theirs.items() if kind not in (*NAVIGATION, OVERVIEW, "page")}
    for kind, others in _STAND_INS.items():
        usual = layout.folder(kind, _PLURALS.get(kind, ""))
        usual += "-evidence" * layout.bars(usual)
        folders.setdefault(kind, next((theirs[own] for own in others if own in theirs), usual))
    return dict(sorted(folders.items()))


def _folder_of(layout: Layout, page: FreePage) -> str:
    depth = 2 if layout.home and lies_in(page.path, layout.home) else 1
    folder = "/".join(page.path.split("/")[:-1][:depth])
    return folder or layout.home


def _naming(pages: Sequence[FreePage]) -> Naming:
    """Pages on sources are often named after a file, so those on subjects count first."""
    stems = [(page.type, PurePosixPath(page.path).stem) for page in pages if page.type not in NAVIGATION]
    for among in ([stem for kind, stem in stems if kind != SOURCE], [stem for _, stem in stems]):
        if votes := Counter(style for stem in among if (style := _style(stem))):
            return votes.most_common(1)[0][0]
    return "kebab-case" if stems and all(stem.islower() for _, stem in stems) else "title"


def _style(stem: str) -> Naming | None:
    if " " in stem:
        return "title"
    if regex.search(r"\w-\w", stem):
        return "kebab-case" if stem.islower() else "Title-Case"
    return ("snake_case" if stem.islower() else "Title_Case") if "_" in stem.strip("_") else None


def _passed_on(root: Path, schemas: list[str], layout: Layout) -> Iterator[str]:
    lines, more = conventions(root / own for own in schemas)
    if lines and not is_vault(root):
        rest = f" {more} more did not fit: add those that matter." if more else ""
        yield f"A model gets {len(lines)} of your schema's points, from the end of {layout.schema}.{rest}"


def _warnings(root: Path, layout: Layout, found: Sorted, *, has_outside: bool) -> Iterator[str]:
    named = (file for page in found.pages for file in page.files if page.type == SOURCE)
    elsewhere = sorted({posixpath.dirname(file) for file in named if file.startswith(("/", "~/"))})
    if elsewhere and not has_outside:
        yield f"Pages name originals in {', '.join(elsewhere)}. To have them read, add --sources FOLDER."
    if layout.home and (root / layout.home / ".obsidian").is_dir():
        yield f"Obsidian opens {layout.home}/ alone. Open {root} instead, so that citations open too."

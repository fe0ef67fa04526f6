"""Plain Markdown with relative links."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import regex

from citewiki.export.edition import Edition, Leaf
from citewiki.export.relinking import IMAGES, Relinker
from citewiki.store.vault import INDEX_PAGE, LOG
from citewiki.text.decoding import decode_text

_SOURCES_PROPERTY = regex.compile(r"^sources:\n(?: +- .*\[\[.*\n)+(?! +- )", regex.MULTILINE)


class Converted:
    """All leaves with their links converted, and the images that they embed."""

    def __init__(self, edition: Edition, leaves: list[Leaf], place_of: Callable[[str], str]) -> None:
        self._vault = edition.vault
        self.images: dict[str, bytes] = {}
        relinker = Relinker({leaf.path: place_of(leaf.path) for leaf in leaves}, self._attach)
        self.leaves = [
            replace(leaf, path=place_of(leaf.path), body=relinker.convert(leaf.body, place_of(leaf.path)))
            for leaf in leaves
        ]

    def _attach(self, target: str) -> str | None:
        for path in (target, f"raw/{target}") if target.lower().endswith(IMAGES) else ():
            if (file := (self._vault.root / path).resolve()).is_relative_to(
                self._vault.root
            ) and file.is_file():
                place = f"images/{self._vault.origin(file).removeprefix('raw/')}"
                self.images[place] = file.read_bytes()
                return place
        return None


def markdown_files(edition: Edition) -> Iterator[tuple[str, bytes]]:
    leaves = [*edition.pages(), *edition.texts()]
    leaves += [Leaf(LOG, "log", "Log", "", text)] if (text := log_text(edition)) else []
    converted = Converted(edition, leaves, _place)
    for leaf in converted.leaves:
        properties = _SOURCES_PROPERTY.sub("", leaf.frontmatter)
        yield leaf.path, ((properties and f"---\n{properties}---\n") + leaf.body).encode()
    yield from converted.images.items()


def log_text(edition: Edition) -> str:
    """The log names every source, so a restricted view has none."""
    return "" if edition.view.without else "\n".join(decode_text(edition.vault.read(LOG) or b"").splitlines())


def without_wiki(path: str) -> str:
    return str(PurePosixPath(path).relative_to("wiki")) if path.startswith("wiki/") else path


def _place(path: str) -> str:
    """GitHub shows a folder's README."""
    return "README.md" if path == INDEX_PAGE else without_wiki(path)

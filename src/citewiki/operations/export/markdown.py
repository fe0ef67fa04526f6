"""Plain Markdown with relative links."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import regex

from citewiki.core.records.layout import Layout
from citewiki.operations.export.edition import Edition, Leaf
from citewiki.operations.export.portable_links import IMAGES, Relinker
from citewiki.store.withheld import is_withheld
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
            file = (self._vault.root / path).resolve()
            if file.is_relative_to(self._vault.root) and file.is_file():
                if is_withheld(self._vault, self._vault.origin(file)):
                    return None
                place = f"images/{self._vault.origin(file).removeprefix('raw/')}"
                self.images[place] = file.read_bytes()
                return place
        return None


def markdown_files(edition: Edition) -> Iterator[tuple[str, bytes]]:
    leaves, layout = [*edition.pages(), *edition.texts()], edition.vault.layout
    leaves += [Leaf(layout.log, "log", "Log", "", text)] if (text := log_text(edition)) else []
    converted = Converted(edition, leaves, partial(_place, layout))
    for leaf in converted.leaves:
        properties = _SOURCES_PROPERTY.sub("", leaf.frontmatter)
        yield leaf.path, ((properties and f"---\n{properties}---\n") + leaf.body).encode()
    yield from converted.images.items()


def log_text(edition: Edition) -> str:
    """The log names every source, so a restricted view has none."""
    data = edition.vault.read(edition.vault.layout.log) if edition.view.can_show_files else None
    return "\n".join(decode_text(data or b"").splitlines())


def _place(layout: Layout, path: str) -> str:
    """GitHub shows a folder's README."""
    return "README.md" if path == layout.index else layout.in_home(path)

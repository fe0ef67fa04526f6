"""What the formats with Markdown files share: converting the rendered files, and writing lists of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from citewiki.operations.export.portable_links import IMAGE_SUFFIXES, LinkConverter, relative_url
from citewiki.operations.export.rendered_wiki import RenderedFile
from citewiki.store.vault import Vault
from citewiki.store.withheld import is_withheld
from citewiki.text.escaping import escape


@dataclass(frozen=True)
class PortableFiles:
    """The files of an export, at their paths in it and with portable links."""

    files: list[RenderedFile]
    images: dict[str, bytes]
    """The images that the files embed, by their paths in the export."""


def make_portable(
    vault: Vault, files: Sequence[RenderedFile], export_path_of: Callable[[str], str]
) -> PortableFiles:
    """Move each file to its path in the export, convert its links, and collect the images that it embeds."""
    images: dict[str, bytes] = {}

    def attach_image(target: str) -> str | None:
        image = _find_image(vault, target)
        if image is None:
            return None
        export_path = f"images/{vault.origin(image).removeprefix('raw/')}"
        images[export_path] = image.read_bytes()
        return export_path

    export_paths = {file.path: export_path_of(file.path) for file in files}
    converter = LinkConverter(export_paths, attach_image)
    converted = []
    for file in files:
        path = export_paths[file.path]
        converted.append(replace(file, path=path, body=converter.convert(file.body, path)))
    return PortableFiles(files=converted, images=images)


def link_item(*, title: str, target: str, from_path: str, description: str) -> str:
    """Return an item for a list in the file at `from_path`, which links to the file at `target`."""
    item = f"- [{escape(title)}]({relative_url(target, from_path)})"
    return f"{item}: {escape(description)}" if description else item


def encode_lines(lines: Iterable[str]) -> bytes:
    """Return the content of a file with these lines."""
    return ("\n".join(lines).strip() + "\n").encode()


def _find_image(vault: Vault, target: str) -> Path | None:
    """Return the image in the vault that an embed shows, unless it is withheld."""
    if not target.lower().endswith(IMAGE_SUFFIXES):
        return None
    for path in (target, f"raw/{target}"):
        file = (vault.root / path).resolve()
        if file.is_relative_to(vault.root) and file.is_file():
            return None if is_withheld(vault, vault.origin(file)) else file
    return None

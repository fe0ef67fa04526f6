"""A bibliography's entries go with their files: the file is the source, and the entry its metadata."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import regex

from citewiki import convert
from citewiki.core.records.documents import Metadata
from citewiki.operations.ingest.find.inputs import LocalFile, read_bytes
from citewiki.operations.ingest.results import Skipped
from citewiki.store.vault import Vault
from citewiki.text.decoding import decode_text
from citewiki.text.sentences import visible

_CSL_KEY = regex.compile(r'"(issued|DOI|container-title|family)"')
_TELLING_TITLE = 24
"""Characters. Zotero cuts a title short when it names a file "Author - Year - Title"."""
_STATED = ("title", "authors", "date", "url", "kind")


def with_references(vault: Vault, files: dict[Path, LocalFile]) -> tuple[list[LocalFile], list[Skipped]]:
    """The files, with those that their bibliographies attach, and the attachments that are not followed."""
    found, skipped = dict(files), []
    for bibliography in files.values():
        references = _references(bibliography)
        by_name = _pdfs_by_name(bibliography) if references else {}
        attached = set()
        for reference in references:
            key = reference.document.part
            paths = {target: _follow(bibliography, target, files) for target in reference.attachments}
            skipped += [
                Skipped(f"{vault.origin(bibliography.path)}#{key}", _not_followed(target))
                for target, path in paths.items()
                if path is None
            ]
            for path in list(filter(None, paths.values())) or _named_after(reference, by_name):
                file = found.get(path) or LocalFile(path, bibliography.bounds)
                found[path] = replace(file, reference=reference.document)
                attached.add(key)
        if attached:
            found[bibliography.path] = replace(bibliography, attached=frozenset(attached))
    return list(found.values()), skipped


def as_stated(own: Metadata, stated: Metadata) -> Metadata:
    return replace(own, **{name: value for name in _STATED if (value := getattr(stated, name))})


def _references(file: LocalFile) -> list[convert.Reference]:
    """A damaged file has none here, and fails when it is loaded."""
    extension = file.path.suffix.lower()
    with suppress(convert.UnreadableError, OSError):
        if extension == ".bib" or (extension == ".json" and _opens_like_csl(file.path)):
            return convert.read_references(file.path.name, read_bytes(file.path))
    return []


def _opens_like_csl(path: Path) -> bool:
    """It spares parsing a chat export of hundreds of megabytes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_CSL_KEY.search(decode_text(file.read(50_000))))


def _follow(bibliography: LocalFile, target: str, named: dict[Path, LocalFile]) -> Path | None:
    """A path from another machine is looked for by its file name."""
    bounds, folder = bibliography.bounds, bibliography.path.parent
    path = bounds.follow(target, folder) or (Path(target) if Path(target) in named else None)
    if path is None and len(alike := bounds.called(PureWindowsPath(target).name)) == 1:
        path = bounds.follow(str(alike[0]), folder)
    return path if path and convert.is_known(path.name) and path != bibliography.path else None


def _not_followed(target: str) -> str:
    return (
        f"its attachment {target} is missing, is of an unknown kind, or lies outside what was named. "
        "Name its folder too, or export the library with its files"
    )


def _pdfs_by_name(bibliography: LocalFile) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in bibliography.bounds.files:
        if path.suffix.lower() == ".pdf" and bibliography.bounds.follow(str(path), path.parent) == path:
            for name in {path.stem, regex.sub(r"^.*? - (\d{4} - )?", "", path.stem)}:
                found.setdefault(_letters(name)[:_TELLING_TITLE], []).append(path)
    return found


def _named_after(reference: convert.Reference, by_name: dict[str, list[Path]]) -> Iterator[Path]:
    """CSL-JSON names no files, so a PDF is known by the entry's key or title."""
    for name in dict.fromkeys(map(_letters, (reference.document.part, reference.metadata.title))):
        for path in by_name.get(name[:_TELLING_TITLE], ()) if name else ():
            stem = _letters(path.stem)
            if name.startswith(stem[stem.rfind(name[:_TELLING_TITLE]) :]):
                yield path


def _letters(name: str) -> str:
    return regex.sub(r"[\W_]", "", visible(name).casefold())

"""Where the images of sources are kept."""

from citewiki.core.records.sources import Source
from citewiki.store.vault import COPIES


def image_folder(name: str) -> str:
    """It holds a copy for each source that shows the image, so erasing one source harms no other."""
    return f"{COPIES}/images/{name.partition('.')[0]}"


def image_path(source: Source, name: str) -> str:
    digest, _, extension = name.partition(".")
    original = source.versions[-1]
    is_original = original.sha256.startswith(digest)
    return original.path if is_original else f"{image_folder(name)}/{source.id}.{extension}"


def embed(source: Source, name: str) -> str:
    return f"![[{image_path(source, name)}]]"

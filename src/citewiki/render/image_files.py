"""Where the images of sources are kept. An image's name is a hash of its bytes and an extension."""

from citewiki.core.records.sources import Source
from citewiki.store.vault import COPIES


def image_folder(name: str) -> str:
    """Return the folder with the image's copies. Each source has one, so erasing a source harms no other."""
    digest = name.partition(".")[0]
    return f"{COPIES}/images/{digest}"


def image_path(source: Source, name: str) -> str:
    """Return the path of the source's copy of the image, or of its original if that is the image itself."""
    digest, _, extension = name.partition(".")
    original = source.versions[-1]
    if original.sha256.startswith(digest):
        return original.path
    return f"{image_folder(name)}/{source.id}.{extension}"


def embed_image(source: Source, name: str) -> str:
    return f"![[{image_path(source, name)}]]"

"""Checks for the libraries that only the extra `formats` installs."""

from importlib.util import find_spec

from citewiki.convert.files import File
from citewiki.core.errors import MissingExtraError


def require_modules(file: File, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise file.unreadable(
            "its reader is not installed", str(MissingExtraError("This kind of file", "formats"))
        )

"""Finds the format for a file, and turns whatever goes wrong into one kind of error."""

import importlib
import pkgutil
from functools import cache

from citewiki.convert import formats
from citewiki.convert.files import DEFAULT_OPTIONS, LARGEST_FILE, File, Format, Options, UnreadableError
from citewiki.records.documents import Document


def is_known(name: str) -> bool:
    return File(name, b"").extension in _by_extension()


def convert(name: str, data: bytes, options: Options = DEFAULT_OPTIONS) -> list[Document]:
    """The documents in a file, at least one, or an UnreadableError."""
    file = File(name, data, options)
    if not is_known(name):
        raise file.unreadable("its kind of file is unknown", "Save it as PDF, DOCX, HTML, Markdown or text.")
    if not data:
        raise file.unreadable("it is empty", "Save or download it again.")
    if len(data) > LARGEST_FILE:
        raise file.unreadable(f"it is larger than {LARGEST_FILE >> 20} MB", "Split it into smaller files.")
    try:
        documents = [found for found in _by_extension()[file.extension].read(file) if found.blocks]
    except UnreadableError:
        raise
    except Exception as error:
        raise file.unreadable(f"it is damaged ({error})", "Save or download it again.") from error
    if not documents:
        raise file.unreadable("it holds no text", "Check that it was saved whole.")
    return documents


@cache
def _by_extension() -> dict[str, Format]:
    modules = pkgutil.iter_modules(formats.__path__, f"{formats.__name__}.")
    found = [importlib.import_module(module.name).FORMAT for module in modules]
    return {extension: format for format in found for extension in format.extensions}

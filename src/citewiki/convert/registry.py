"""Finds the format for a file, and turns whatever goes wrong into one kind of error."""

import importlib
import pkgutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from citewiki.convert import formats
from citewiki.convert.files import (
    SAVE_AGAIN,
    SPLIT_IT,
    ArchiveLimitError,
    ExpansionError,
    File,
    Format,
    NothingToReadError,
    PastLimitError,
    UnreadableError,
    check_size,
)
from citewiki.convert.formats import picture, source_code
from citewiki.convert.images import with_images_read
from citewiki.core.errors import MissingExtraError
from citewiki.core.records.documents import Block, Document, Image
from citewiki.text.sentences import one_line, shorten

_SAVE_AS_KNOWN = "Save it as PDF, DOCX, HTML, Markdown, CSV or text."


def is_known(name: str) -> bool:
    return File(name, b"").extension in _by_extension()


def is_code(name: str) -> bool:
    return source_code.FORMAT in _by_extension().get(File(name, b"").extension, ())


def is_picture(name: str) -> bool:
    return File(name, b"").extension in picture.FORMAT.extensions


def formats_for(file: File) -> list[Format]:
    """The formats that could read the file. Refuses what none needs to look at."""
    if not is_known(file.name):
        raise file.unreadable(f"its extension ({file.extension or 'none'}) is unknown", _SAVE_AS_KNOWN)
    if not file.data:
        raise file.unreadable("it is empty", SAVE_AGAIN)
    check_size(file.name, len(file.data))
    return _by_extension()[file.extension]


def read_file(file: File) -> list[Document]:
    """The documents in a file, at least one, or an UnreadableError."""
    try:
        documents = [found for found in _format_of(file).read(file) if found.blocks]
        if not file.depth:
            documents = [with_images_read(own, file.options, partial(_ocr, file)) for own in documents]
    except ArchiveLimitError as error:
        if file.depth or error.name == file.name:
            raise
        raise ArchiveLimitError(f"{error.name} in {file.name}", error.cause, error.way_out) from error
    except UnreadableError:
        raise
    except ExpansionError as error:
        raise PastLimitError(file.name, error.cause, error.way_out) from error
    except MemoryError as error:
        raise PastLimitError(file.name, "it needs more memory than there is", SPLIT_IT) from error
    except RecursionError as error:
        raise PastLimitError(file.name, "its parts are nested too deeply", "Flatten it.") from error
    except Exception as error:
        detail = shorten(one_line(str(error)), 200) or type(error).__name__
        raise file.unreadable(f"it is damaged or cut off ({detail})", SAVE_AGAIN) from error
    if not documents:
        raise file.unreadable("it holds no text", "Check that it was saved whole.")
    return list(_named_apart(documents))


def _ocr(file: File, image: Image) -> list[Block]:
    from citewiki.convert.ocr import read_image

    try:
        return read_image(file, image.data)
    except Exception as error:
        if isinstance(error, MissingExtraError) or image.data == file.data:
            raise
        raise file.unreadable(str(error), SAVE_AGAIN) from error


def _named_apart(documents: list[Document]) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for document in documents:
        seen[document.part] += 1
        count = seen[document.part]
        yield replace(document, part=f"{document.part} ({count})") if count > 1 else document


def _format_of(file: File) -> Format:
    for format in formats_for(file):
        if format.recognises is None or format.recognises(file):
            return format
    raise NothingToReadError(file.name, "it is no chat export, issue list or bibliography", _SAVE_AS_KNOWN)


@cache
def _by_extension() -> dict[str, list[Format]]:
    modules = pkgutil.iter_modules(formats.__path__, f"{formats.__name__}.")
    found: list[Format] = [importlib.import_module(module.name).FORMAT for module in modules]
    by_extension = defaultdict(list)
    for format in sorted(found, key=lambda format: format.recognises is None):
        for extension in format.extensions:
            by_extension[extension].append(format)
    return dict(by_extension)

"""Reading a file whose content is of another format than its extension says."""

from dataclasses import replace

from citewiki.convert.files import File, UnreadableError
from citewiki.core.records.documents import Document


def read_as(file: File, extension: str) -> list[Document]:
    """An error still names the file as the user knows it."""
    from citewiki.convert.registry import read_file

    try:
        return read_file(replace(file, name=f"{file.stem}{extension}"))
    except UnreadableError as error:
        raise type(error)(file.name, error.cause, error.way_out) from error

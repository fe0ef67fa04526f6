"""Binary Word files, with footnotes and endnotes."""

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.opening_title import opening_title
from citewiki.convert.packages import package_properties
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.office import Office

    properties = package_properties(file)
    office = Office(file, file.data)
    blocks = [*office.blocks(office.document.blocks), *office.notes()]
    properties["title"] = properties.get("title") or opening_title(blocks)
    return [compose(file.stem, blocks, images=office.images, **properties)]


FORMAT = Format((".doc",), read, isolated=True)

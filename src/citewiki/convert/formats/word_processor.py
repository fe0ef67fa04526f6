"""Word, OpenDocument text, RTF and EPUB, with footnotes and endnotes."""

from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.packages import package_properties
from citewiki.records.documents import Document


def read(file: File) -> list[Document]:
    from citewiki.convert.office import Office

    properties = package_properties(file)
    office = Office(file, file.data)
    blocks = [*office.blocks(office.document.blocks), *office.notes()]
    kind = "book" if file.extension == ".epub" else ""
    return [compose(file.stem, blocks, kind=kind, images=office.images, **properties)]


FORMAT = Format((".docx", ".docm", ".doc", ".odt", ".rtf", ".epub"), read, isolated=True)

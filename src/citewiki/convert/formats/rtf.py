"""Rich Text Format, which is read as the Word document that it describes."""

from citewiki.convert.files import Format
from citewiki.convert.formats import word

FORMAT = Format((".rtf",), word.read, isolated=True)

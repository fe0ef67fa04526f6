"""The headers and footers of a sheet's printed pages."""

import re

from citewiki.convert.office.page_numbers import PAGE_NUMBER, remove_page_numbers

_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|[0-9]+|P[+-][0-9]+|.)', re.DOTALL)
_NEW_SECTION = "\ue001"
_MEANINGS = {"&": "&", "P": PAGE_NUMBER, "N": PAGE_NUMBER, **dict.fromkeys("LCR", _NEW_SECTION)}


def excel_header_texts(header: str) -> list[str]:
    """Give what the author typed into each section, without the codes for fonts and fields."""
    text = _CODE.sub(lambda code: _MEANINGS.get(code[0][1], ""), header)
    return typed_texts(text.split(_NEW_SECTION))


def typed_texts(sections: list[str]) -> list[str]:
    """Leave out the page numbers, and the sections that hold nothing else, such as "Page 1 of 3"."""
    texts = map(remove_page_numbers, sections)
    return [text for text in texts if any(map(str.isalnum, text))]

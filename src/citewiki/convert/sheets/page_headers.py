"""The headers and footers of a sheet's printed pages."""

import re

PAGE_NUMBER = "\ue000"
"""Stands for a page number or a count of pages while a text is put together."""

_MOST_WORDS_AROUND_PAGE_NUMBER = 2
_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|[0-9]+|P[+-][0-9]+|.)', re.DOTALL)
_NEW_SECTION = "\ue001"
_MEANINGS = {"&": "&", "P": PAGE_NUMBER, "N": PAGE_NUMBER, **dict.fromkeys("LCR", _NEW_SECTION)}


def excel_header_texts(header: str) -> list[str]:
    """Give what the author typed into each section, without the codes for fonts and fields."""
    text = _CODE.sub(lambda code: _MEANINGS.get(code[0][1], ""), header)
    return typed_texts(text.split(_NEW_SECTION))


def typed_texts(sections: list[str]) -> list[str]:
    """Leave out the sections that only number the pages, such as "Page 1 of 3"."""
    texts = []
    for section in sections:
        text = section.replace(PAGE_NUMBER, " ")
        word_count = sum(any(map(str.isalnum, word)) for word in text.split())
        if word_count > (_MOST_WORDS_AROUND_PAGE_NUMBER if PAGE_NUMBER in section else 0):
            texts.append(text)
    return texts

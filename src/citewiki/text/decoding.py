"""Bytes as text, in whatever encoding a person saved them."""

import codecs
import logging
import re
from contextlib import suppress
from dataclasses import dataclass

# It would print a warning for bytes that are no text. Callers report those themselves.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WESTERN = "windows-1252"
_SIGN = rb"[\x80\xa2-\xa5\xa7\xb0-\xb3\xb5\xbc-\xbe\xd7]"
_WESTERN_SIGN = re.compile(rb"(?<=\d)%b|(?<=\d )%b|%b(?= ?\d)|(?<=\s)%b(?=\s)" % ((_SIGN,) * 4))
"""This finds £, ° or ½ by a number. Other code pages have letters there, which do not stand like this."""


@dataclass(frozen=True, slots=True)
class Decoded:
    """A text, and whether its encoding was a guess."""

    text: str
    guessed_encoding: str = ""
    """The encoding that was taken, if neither the bytes nor a declaration settled it."""


def decode_text(data: bytes, charset: str | None = None, *, is_html: bool = False) -> str:
    """Return the text. `charset` is the one that a mail or a server has declared."""
    return decode(data, charset, is_html=is_html).text


def decode(data: bytes, charset: str | None = None, *, is_html: bool = False) -> Decoded:
    """Decode as UTF-8 or as declared, and else guess the encoding."""
    if charset is None:  # Every command reads the schema, and bs4 is a tenth of all its imports.
        with suppress(UnicodeDecodeError):
            return Decoded(data.decode("utf-8-sig"))
    from bs4 import UnicodeDammit

    detected = UnicodeDammit(data, user_encodings=[charset or "utf-8", "utf-8"], is_html=is_html)
    text = detected.unicode_markup or ""
    encoding = detected.original_encoding or "utf-8"
    declared = [name.lower() for name in ("utf-8", charset, detected.detector.declared_encoding) if name]
    if data.startswith(_BYTE_ORDER_MARKS) or encoding.lower() in declared:
        return Decoded(text)
    if _WESTERN_SIGN.sub(b"", data).isascii() and b"\0" not in data:
        return Decoded(data.decode(_WESTERN), _WESTERN)
    return Decoded(text, encoding)


def is_plainly_unicode(data: bytes) -> bool:
    """Tell whether the bytes have a byte order mark or are UTF-8, so that no other encoding can be meant."""
    if data.startswith(_BYTE_ORDER_MARKS):
        return True
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    # UTF-16 with no mark has zero bytes, and ISO 2022 has escapes. Both can pass for UTF-8.
    return b"\0" not in data and b"\x1b$" not in data

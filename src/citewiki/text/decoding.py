"""Bytes as text, in whatever encoding a person saved them."""

import logging

# It would print a warning for bytes that are no text. Callers report those themselves.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode_text(data: bytes) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""

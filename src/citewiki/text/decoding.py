"""Bytes as text, in whatever encoding a person saved them."""


def decode_text(data: bytes) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""

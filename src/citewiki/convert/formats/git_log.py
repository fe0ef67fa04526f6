"""Commit messages, as `git log --date=iso-strict` prints them."""

import textwrap
from dataclasses import replace

import regex

from citewiki.convert.chats.conversations import utc_time
from citewiki.convert.compose import compose
from citewiki.convert.files import File, Format
from citewiki.convert.prose import prose_blocks
from citewiki.core.records.documents import Block, Document, Place
from citewiki.text.sentences import one_line

_COMMIT = regex.compile(
    r"(?m)^commit (\w{7})\w*.*\n(?:Merge:.*\n)?Author: *([^<\n]*).*\nDate: *(.*)\n((?:(?:[ \t].*)?\n)*)"
)
_TRAILER = regex.compile(r"(?im)^(\w+(-\w+)*-by|change-id):.*$")


def read(file: File) -> list[Document]:
    blocks: list[Block] = []
    for commit, author, date, message in reversed(_COMMIT.findall(file.text + "\n")):
        place = Place(file=f"commit {commit}", time=utc_time(date), speaker=one_line(author))
        lines = _TRAILER.sub("", textwrap.dedent(message)).split("\n")
        for draft in prose_blocks(lines, headings=False):
            blocks.append(replace(draft, place=place))
    authors = list(dict.fromkeys(block.place.speaker for block in blocks))
    latest_date = max((block.place.time[:10] for block in blocks), default="")
    return [compose(file.stem, blocks, kind="commits", title=file.stem, authors=authors, date=latest_date)]


FORMAT = Format((".gitlog",), read)

"""A binary Word file reads as Word shows it."""

import itertools
import struct

import pytest

from citewiki.convert import UnreadableError, convert

RAISED = b"\x48\x2a\x01"
HIDDEN = b"\x3c\x08\x81"
DELETED = b"\x00\x08\x01"
STRUCK = b"\x37\x08\x01"
SYMBOL_MU = b"\x55\x08\x01\x09\x6a\x00\x00\x6d\xf0"
FORM_DATA = b"\x06\x08\x01\x03\x6a\x00\x00\x00\x00"
IN_TABLE = b"\x16\x24\x01"
END_OF_CHAIN = 0xFFFFFFFE
NOTHING = 0xFFFFFFFF


def compound_file(streams):
    """Each stream is padded to a size that keeps it out of the mini stream."""
    chain = [0xFFFFFFFD, END_OF_CHAIN]
    entries = [("Root Entry", 5, NOTHING, 1, END_OF_CHAIN, 0)]
    content = b""
    for number, (name, data) in enumerate(streams.items(), 1):
        data = data.ljust(max(4096, -len(data) % 512 + len(data)), b"\0")
        entries.append(
            (name, 2, number + 1 if number < len(streams) else NOTHING, NOTHING, len(chain), len(data))
        )
        chain += [*range(len(chain) + 1, len(chain) + len(data) // 512), END_OF_CHAIN]
        content += data
    directory = b""
    for name, kind, sibling, child, start, size in entries:
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NOTHING, sibling, child, start, size)
        directory += struct.pack("<64sHBBIII36xIQ", *fields)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END_OF_CHAIN, 0, END_OF_CHAIN, 0, 0
    )
    table = struct.pack(f"<{len(chain)}I", *chain)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0") + content


def numbers(*values):
    return struct.pack(f"<{len(values)}I", *values)


def string(text):
    return struct.pack("<H", len(text)) + text.encode("utf-16-le")


def doc(paragraphs, footnote="", flags=0):
    """A paragraph is its properties and then its runs. A run is its text, or its text and its properties."""
    text_offset = 1024
    text = b""
    run_pages = []
    paragraph_pages = []
    for properties, *runs in [*paragraphs, (b"", footnote or "\r")]:
        paragraph_start = text_offset + len(text)
        for run in runs:
            characters, run_properties = (run, b"") if isinstance(run, str) else run
            start = text_offset + len(text)
            text += characters.encode("utf-16-le")
            run_pages.append(
                numbers(start, text_offset + len(text)) + bytes([5, 0, len(run_properties)]) + run_properties
            )
        words = bytes(2) + properties + bytes(len(properties) % 2)
        entry = bytes([11]).ljust(14, b"\0") + bytes([0, len(words) // 2]) + words
        paragraph_pages.append(numbers(paragraph_start, text_offset + len(text)) + entry)
    length = len(text) // 2
    note_length = len(footnote or "\r")
    first_page = 8
    page_numbers = itertools.count(first_page)
    levels = b""
    for style, pattern in [(0, "\0."), (4, "\0(\1)"), *[(0, "")] * 7]:
        levels += struct.pack("<IB23x", 1, style) + string(pattern)
    tables = {
        12: bytes(4 * len(run_pages) + 4) + numbers(*(next(page_numbers) for _ in run_pages)),
        13: bytes(4 * len(paragraph_pages) + 4) + numbers(*(next(page_numbers) for _ in paragraph_pages)),
        15: struct.pack("<HHB39x", 1, 0, 53) + "Symbol\0".encode("utf-16-le"),
        33: b"\2" + numbers(16, 0, length) + struct.pack("<HIH", 0, text_offset, 0),
        73: struct.pack("<HI24x", 1, 7) + levels,
        74: numbers(1, 7, 0, 0, 0, 0),
    }
    if footnote:
        tables[2] = numbers(text.decode("utf-16-le").index("\2"), length) + b"\1\0"
        tables[3] = numbers(0, note_length, note_length)
    header = bytearray(text_offset)
    struct.pack_into("<HH6xH", header, 0, 0xA5EC, 0xC1, flags)
    struct.pack_into("<II", header, 0x4C, length - note_length, note_length)
    table_stream = b""
    for index, table in tables.items():
        struct.pack_into("<II", header, 0x9A + 8 * index, len(table_stream), len(table))
        table_stream += table
    pages = b"".join(page.ljust(511, b"\0") + b"\1" for page in (*run_pages, *paragraph_pages))
    unticked_box = struct.pack("<IH62xIH4x", 100, 68, NOTHING, 1)
    main_stream = (header + text).ljust(512 * first_page, b"\0") + pages
    return compound_file({"WordDocument": bytes(main_stream), "0Table": table_stream, "Data": unticked_box})


def list_item(level, text):
    return (b"\x0b\x46\x01\x00\x0a\x26" + bytes([level]), f"{text}\r")


def table_row(*texts, first_cell_flags=0):
    layout = bytes([len(texts)]) + struct.pack(f"<{len(texts) + 1}h", *range(0, 1000 * len(texts) + 1, 1000))
    layout += struct.pack("<H", first_cell_flags)
    row_end = IN_TABLE + b"\x17\x24\x01\x08\xd6" + struct.pack("<H", len(layout) + 1) + layout
    return [*((IN_TABLE, f"{text}\7") for text in texts), (row_end, "\7")]


def test_a_doc_file_reads_as_word_shows_it():
    paragraphs = [
        (b"", "Use 10", ("6", RAISED), " cells, 10\x1e20 mg and 50 ", ("(", SYMBOL_MU), "g\2.\r"),
        (b"", "The fee is ", ("SECRET ", HIDDEN), ("SECRET ", DELETED), ("40", STRUCK), " 45.\r"),
        (b"", "\x13 FORMCHECKBOX ", ("\1", FORM_DATA), "\x15Is allergic\r"),
        (b"", 'See \x13 HYPERLINK "https://example.org/" \x14the notice\x15.\r'),
        list_item(0, "Terms"),
        list_item(1, "Pay on time"),
        *table_row("Depot", "Item", "Count"),
        *table_row("Southquay", "Rope", "4", first_cell_flags=3 << 5),
        *table_row("", "Chain", "90", first_cell_flags=1 << 5),
    ]
    (document,) = convert("a.doc", doc(paragraphs, footnote="\2 By weight.\r"))
    sentences = []
    for block in document.blocks:
        sentences.extend(block.sentences)
    assert sentences == [
        "Use 10⁶ cells, 10-20 mg and 50 µg[1].",
        "The fee is ~~40~~ 45.",
        "[ ] Is allergic",
        "See the notice.",
        "Terms",
        "1(a) Pay on time",
        "Depot | Item | Count",
        "Southquay | Rope | 4",
        "Southquay | Chain | 90",
        "[1] By weight.",
    ]
    assert document.blocks[3].links == ("https://example.org/",)
    assert len(document.warnings) == 2


@pytest.mark.parametrize(
    "content", [rb"{\rtf1 The gate is shut.\par}", b"<html><body><p>The gate is shut.</p>"]
)
def test_another_format_that_is_only_named_doc(content):
    assert convert("a.doc", content)[0].blocks[0].sentences == ("The gate is shut.",)


def test_a_locked_or_cut_off_doc_file_is_named():
    with pytest.raises(UnreadableError, match=r"a\.doc: it is locked"):
        convert("a.doc", doc([(b"", "Text\r")], flags=0x100))
    with pytest.raises(UnreadableError, match=r"a\.doc: it is damaged"):
        convert("a.doc", doc([(b"", "Text\r")])[:3000])

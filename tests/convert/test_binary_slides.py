"""Binary PowerPoint files read as their slides show."""

import struct

import pytest

from citewiki.convert import UnreadableError, convert

SECTOR = 512
END = 0xFFFFFFFE
NONE = 0xFFFFFFFF


def compound_file(streams):
    """Sector 0 is the allocation table and sector 1 the directory. Streams are padded past the small size."""

    def entry(name, kind, sibling, child, start, size):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBIII36xIQ", encoded, len(encoded), kind, 1, NONE, sibling, child, start, size
        )

    chain = [0xFFFFFFFD, END]
    directory = entry("Root Entry", 5, NONE, 1, END, 0)
    content = b""
    for number, (name, data) in enumerate(streams.items(), 1):
        directory += entry(
            name, 2, number + 1 if number < len(streams) else NONE, NONE, len(chain), 8 * SECTOR
        )
        chain += [*range(len(chain) + 1, len(chain) + 8), END]
        content += data.ljust(8 * SECTOR, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    table = struct.pack(f"<{len(chain)}I", *chain)
    return (
        header.ljust(SECTOR, b"\xff")
        + table.ljust(SECTOR, b"\xff")
        + directory.ljust(SECTOR, b"\0")
        + content
    )


def record(kind, *content, instance=0):
    data = b"".join(content)
    return struct.pack("<HHI", instance << 4, kind, len(data)) + data


def shape(top, runs, paragraph=bytes(4), client_data=b""):
    """Each run is a text with its character format."""
    text = "".join(words for words, _ in runs)
    styles = struct.pack("<IH", len(text) + 1, 0) + paragraph
    styles += b"".join(struct.pack("<I", len(words)) + style for words, style in runs)
    text_box = record(0x0F9F, struct.pack("<I", 4)) + record(0x0FA0, text.encode("utf-16-le"))
    anchor = record(0xF010, struct.pack("<4h", top, 100, 3000, top + 200))
    return record(
        0xF004, anchor, record(0xF011, client_data), record(0xF00D, text_box, record(0x0FA1, styles))
    )


def sheet(kind, *shapes, notes_id=0, is_hidden=False):
    atom = record(0x03EF, struct.pack("<12xIIH2x", 0, notes_id, 0))
    show_info = record(0x03F9, struct.pack("<10xH4x", 4 * is_hidden))
    return record(kind, atom, show_info, record(0x040C, record(0xF002, record(0xF003, *shapes))))


def presentation(slides, notes, is_locked=False):
    def listing(instance, ids):
        entries = [record(0x03F3, struct.pack("<I8xI4x", number, number)) for number in ids]
        return record(0x0FF0, *entries, instance=instance)

    fonts = record(0x07D5, record(0x0FB7, "Symbol".encode("utf-16-le").ljust(68, b"\0"), instance=1))
    document = record(
        0x03E8,
        record(0x03E9, struct.pack("<ii24xH6x", 5760, 4320, 1)),
        record(0x03F2, fonts),
        listing(0, range(3, 3 + len(slides))),
        listing(2, [2]),
    )
    stream = b""
    offsets = []
    for part in (document, notes, *slides):
        offsets.append(len(stream))
        stream += part
    directory = record(0x1772, struct.pack(f"<{len(offsets) + 1}I", len(offsets) << 20 | 1, *offsets))
    edit = record(0x0FF5, struct.pack("<8xIII8x", 0, len(stream), 1), bytes(4 * is_locked))
    current_user = record(0x0FF6, struct.pack("<8xI", len(stream) + len(directory)))
    return compound_file({"Current User": current_user, "PowerPoint Document": stream + directory + edit})


PLAIN = bytes(4)
RAISED = struct.pack("<Ih", 0x80000, 30)
LOWERED = struct.pack("<Ih", 0x80000, -25)
SYMBOL = struct.pack("<IH", 0x10000, 1)


def test_a_binary_deck_keeps_characters_labels_and_places():
    letters = record(0x0FAC, struct.pack("<IHHH8x", 0x3000000, 1, 8, 2))
    numbered = record(0x1388, record(0x138A, record(0x138B, letters)))
    slides = [
        sheet(0x03EE, shape(100, [("A secret", PLAIN)]), is_hidden=True),
        sheet(
            0x03EE,
            shape(2000, [("Bow\rStern", PLAIN)], struct.pack("<IH", 1, 1), numbered),
            shape(1000, [("50 ", PLAIN), ("m", SYMBOL), ("g of CO", PLAIN), ("2", LOWERED)]),
            shape(100, [("10", PLAIN), ("6", RAISED), (" cells", PLAIN)]),
            shape(5000, [("Another secret", PLAIN)]),
            notes_id=2,
        ),
    ]
    notes = sheet(0x03F0, shape(100, [("Mention the eels.", PLAIN)]))
    (document,) = convert("a.ppt", presentation(slides, notes))
    assert [(str(block.place), *block.sentences) for block in document.blocks] == [
        ("slide 2", "10⁶ cells"),
        ("slide 2", "50 µg of CO₂"),
        ("slide 2", "(b) Bow"),
        ("slide 2", "(c) Stern"),
        ("slide 2, notes", "Mention the eels."),
    ]
    assert document.warnings == ("Left out: hidden slides (1).", "Left out: shapes outside their slides (1).")


def test_a_locked_binary_deck_is_refused():
    with pytest.raises(UnreadableError, match="locked with a password"):
        convert("a.ppt", presentation([], sheet(0x03F0), is_locked=True))

"""A bad file fails alone, with its cause."""

import struct
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewiki.convert import UnreadableError, convert


def test_bad_files_are_named_and_the_rest_land(vault, pdf, zipped):
    nested = b"Words."
    for name in ["a.txt", *["a.zip"] * 6]:
        nested = zipped({name: nested})
    bomb = bytearray(zipped({"a.txt": "Words."}))
    struct.pack_into("<I", bomb, bomb.index(b"PK\1\2") + 24, 2**31)
    causes = {
        "empty.md": (b"", "is empty"),
        "blank.txt": (b" \n", "no text"),
        "binary.txt": (bytes(range(256)) * 9, "binary"),
        "odd.xyz": (b"Words.", "unknown"),
        "cut.pdf": (pdf([(72, 700, "Words.")])[:300], "cut off"),
        "cut.docx": (zipped({"word/document.xml": "x"})[:40], "cut off"),
        "cut.json": (b'[{"title": "x', "cut off"),
        "fake.png": (b"Words.", "no PNG"),
        "prose.eml": (b"Just words here.", "no mail headers"),
        "deep.md": (b"> " * 500 + b"Words.", "nested too deeply"),
        "deep.html": (b"<div>" * 5000 + b"Words.", "nested too deeply"),
        "nested.zip": (nested, "in nested.zip: it lies within more than 5 archives"),
        "bomb.zip": (bytes(bomb), "unpacks to more than"),
        "bomb.xlsx": (bytes(bomb), "unpacks to more than"),
    }
    paths = [vault.source(name, content) for name, (content, _) in causes.items()]
    sources = vault("ingest", *paths, vault.source("good.md", "The weir holds."), status=1)["sources"]
    errors = {source["origin"].rpartition("/")[2]: source["error"] for source in sources}
    assert not errors.pop("good.md")
    assert {name: error for name, error in errors.items() if causes[name][1] not in (error or "")} == {}
    assert errors.keys() == causes.keys()


def test_no_archive_entry_leads_outside(vault, zipped):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    outside = vault.source("outside.txt", "Private words.")
    archive = zipped({"../../escape.md": "Public words.", link: str(outside), "bad.pdf": "x"})
    (source,) = vault.add("a.zip", archive)["sources"]
    assert "bad.pdf" in " ".join(source["warnings"])
    assert not any(b"Private" in content for content in vault.files("text", "wiki").values())
    assert all(vault.root in path.parents for path in vault.root.parent.rglob("escape.md"))
    assert not (vault.root.parent.parent / "escape.md").exists()


SCRIPT = """
import sys
sys.path.insert(0, sys.argv[1])
from citewiki.convert import Options, UnreadableError, convert
try:
    options = Options(patience=float(sys.argv[4]))
    print(*convert(sys.argv[2], open(sys.argv[3], "rb").read(), options)[0].warnings)
except UnreadableError as error:
    print(error)
print(convert("next.html", b"<p>The next file lands.")[0].blocks[0].sentences[0])
"""


@pytest.mark.parametrize(
    ("library", "code", "name", "patience", "expected"),
    [
        ("pypdfium2", "import os; os._exit(9)", "a.pdf", 60, "a.pdf: its converter crashed"),
        ("pypdfium2", "while True: pass", "a.pdf", 1, "a.pdf: its converter gave no answer"),
        ("rapidocr", "raise ImportError", "scan.pdf", 60, 'pip install ".[ocr]"'),
        ("rapidocr", "raise ImportError", "sign.png", 60, 'pip install ".[ocr]"'),
    ],
)
def test_a_failing_library_takes_only_its_file(
    tmp_path, pdf, picture, png, library, code, name, patience, expected
):
    """The script has no __main__ guard, and a module of the same name stands in for the library."""
    (tmp_path / f"{library}.py").write_text(code)
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / name).write_bytes(pdf(picture) if name.endswith("pdf") else png)
    command = [sys.executable, tmp_path / "script.py", tmp_path, name, tmp_path / name, str(patience)]
    failed, next_one = subprocess.check_output(command, text=True).splitlines()
    assert expected in failed
    assert next_one == "The next file lands."


MARKUP = [
    "\n",
    "\n\n",
    " ",
    "  ",
    "a",
    "Word.",
    "Title: ",
    "---",
    "===",
    "# ",
    "- ",
    "1. ",
    "> ",
    "|",
    "`",
    "```",
    "*",
]
MARKUP += [
    "[[",
    "]]",
    "[^1]",
    ": ",
    "::",
    ".. ",
    "<p>",
    "<li>",
    "<td>",
    ",",
    '"',
    "\u200b",
    "\x1b",
    "$",
    "![a](b)",
]


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.rst", "a.html", "a.csv"])
@settings(max_examples=150)
@given(st.lists(st.sampled_from(MARKUP), max_size=25).map("".join))
def test_any_text_gives_clean_blocks(name, content):
    try:
        (document,) = convert(name, f"{content}\n\nEnd.".encode())
    except UnreadableError as error:
        assert "no text" in str(error)
        return
    assert document.metadata.title
    for block in document.blocks:
        assert block.sentences
        for sentence in block.sentences:
            assert sentence.strip()
            assert "\x1b" not in sentence
            assert block.kind == "code" or "\n" not in sentence

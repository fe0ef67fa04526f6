"""What an older converter made is named, and is converted again from the kept original."""

import io
import shutil
import unicodedata
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from citewiki import convert
from support import scripted
from support.sample_sources import assert_sound

FLASK = "# Flask notes\n\nThe Brindle Flask holds 10⁶ cells. The Brindle Flask is made of glass.\n"
PUMP = "# Pump notes\n\nThe Bilge Pump lifts water from the hold.\n"


@contextmanager
def older_converter():
    """Use a converter that fuses raised digits with their neighbours and has no version, as in format 1."""
    current_convert = convert.convert

    def older_convert(*arguments):
        documents = []
        for document in current_convert(*arguments):
            blocks = []
            for block in document.blocks:
                fused = tuple(unicodedata.normalize("NFKC", sentence) for sentence in block.sentences)
                blocks.append(replace(block, sentences=fused))
            documents.append(replace(document, blocks=tuple(blocks), converters=""))
        return documents

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(convert, "convert", older_convert)
        yield


def outdated_files(vault):
    return [origin.rpartition("/")[2] for origin in vault("status")["outdated"]]


def wiki_text(vault):
    pages = vault.files("wiki", "text")
    return "".join(data.decode() for path, data in pages.items() if path != "wiki/log.md")


def test_refresh_fixes_the_text_and_asks_a_model_only_about_that(vault):
    files = [vault.source("flask.md", FLASK), vault.source("pump.md", PUMP), vault.source("a.txt", "Oil it.")]
    with older_converter():
        scripted.ingest(vault, *files)
    files[0].unlink()
    assert "106 cells" in wiki_text(vault)
    assert outdated_files(vault) == ["flask.md", "pump.md"]
    codes = [finding["code"] for finding in vault("lint", status=None)["findings"]]
    assert codes.count("outdated-conversion") == 2

    vault("refresh", "--model", "agent", status=3)
    tasks = scripted.answer_all(vault)

    assert [task["input"]["source"]["title"] for task in tasks if task["kind"] == "read"] == ["Flask notes"]
    assert {task["kind"] for task in tasks if "lifts water" in str(task["input"])} <= {"reconcile"}
    assert "10⁶ cells" in wiki_text(vault)
    assert "106 cells" not in wiki_text(vault)
    assert outdated_files(vault) == []
    assert len(vault.files("raw/_versions")) == 3
    assert_sound(vault)


def test_parts_of_a_closed_archive_stay_closed_masked_and_withheld(vault, tmp_path):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    for name, text in {"flask.md": f"{FLASK}\nThe token is {key} here.\n", "pump.md": PUMP}.items():
        (tmp_path / "notes").mkdir(exist_ok=True)
        (tmp_path / "notes" / name).write_text(text, encoding="utf-8")
    archive = Path(shutil.make_archive(vault.inbox / "notes", "zip", tmp_path / "notes"))
    with older_converter():
        vault("ingest", archive, "--access", "lab", "--mask")
    archive.unlink()
    restrictions = vault("access", "list").json

    result = vault("refresh")

    assert any("flask.md: It was converted again" in warning for warning in result["warnings"])
    assert "10⁶ cells" in wiki_text(vault)
    assert key not in wiki_text(vault)
    assert vault("access", "list").json == restrictions
    assert "notes-" not in vault.git("ls-files", "raw")
    assert outdated_files(vault) == []


def test_a_locked_original_asks_for_its_password(vault):
    canvas = Canvas(io.BytesIO(), encrypt="sesame")
    canvas.drawString(72, 700, "The sluice opens at dawn.")
    with older_converter():
        vault.add("sluice.pdf", canvas.getpdfdata(), "--password", "sesame")
    (vault.inbox / "sluice.pdf").unlink()

    assert any("--password" in warning for warning in vault("refresh")["warnings"])
    assert outdated_files(vault) == ["sluice.pdf"]
    vault("refresh", "--password", "sesame")
    assert outdated_files(vault) == []


def test_an_ingest_of_an_unchanged_file_converts_it_again_and_can_be_undone(vault):
    with older_converter():
        vault.add("flask.md", FLASK)

    assert vault.add("flask.md", FLASK)["sources"][0]["state"] == "updated"
    assert "106 cells" not in wiki_text(vault)
    vault("undo")
    assert outdated_files(vault) == ["flask.md"]


def test_a_guessed_encoding_is_named_and_a_given_one_is_remembered(vault):
    prices = "Item,Price\nRope,£12\n".encode("cp1252")
    (source,) = vault.add("prices.csv", prices)["sources"]
    assert "windows-1252" in source["warnings"][0]
    assert "£12" in vault.read(source["text_path"])

    with older_converter():
        assert vault.add("prices.csv", prices, "--encoding", "cp1250")["sources"][0]["warnings"][1:] == []
    assert "Ł12" in vault.read(source["text_path"])
    (vault.inbox / "prices.csv").unlink()
    vault("refresh")

    assert outdated_files(vault) == []
    assert "Ł12" in vault.read(source["text_path"])
    refusal = vault.add("b.txt", "Oil it.", "--encoding", "morse", status=None)
    assert refusal["error"]["code"] == "bad-encoding"

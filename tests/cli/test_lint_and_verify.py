"""`lint` for links and structure, and `verify`."""

import pytest

from support import scripted
from support.sample_sources import FERRY, FUEL, path_of

LINKS = {
    "[[Zorvane]] [[zorvane.md|x]] [[concepts/Zorvane]] [[Zorvane#sources]] [[#Index]]": [],
    "[x](concepts/Zorvane.md) [x](<../raw/a b.pdf>) [x](../raw/a%20b.pdf) ![[a b.pdf#page=3]]": [],
    "| [[Zorvane\\|x]] | [x](https://example.org/a) [x](mailto:a@example.org) |": [],
    "`[[No]]` %%[[No]]%% <!-- [[No]] --> \\[[No]]\n```\n[[No]]\n```": [],
    "[[Nowhere]] [x](nowhere.md) ![[a b]]": ["dead-link"] * 3,
    "[[Zorvane#Nothing]] [[text/ferry#^nothing]]": ["dead-link"] * 2,
    "A remark.[^lost]": ["undefined-footnote"],
}


@pytest.fixture
def filled(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    return vault


def found(vault, status):
    findings = vault("lint", status=status)["findings"]
    return [(own["code"], own["path"], own["line"]) for own in findings if own["severity"] != "hint"]


def test_links_are_read_as_obsidian_reads_them(filled):
    filled.write("raw/a b.pdf", "")
    index = filled.read("wiki/index.md") + "\n"
    for text, codes in LINKS.items():
        filled.write("wiki/index.md", f"{index}{text}\n".replace("\n", "\r\n"))
        expected = [(code, "wiki/index.md", index.count("\n") + 1) for code in codes]
        assert found(filled, status=int("dead-link" in codes)) == expected, text


def test_an_orphan_and_broken_properties_are_warnings(filled):
    filled.write("wiki/mine.md", "---\na: 1\nb: c: d\n---\nAlone.\n")
    assert sorted(found(filled, 0)) == [
        ("broken-frontmatter", "wiki/mine.md", 3),
        ("orphan", "wiki/mine.md", 1),
    ]


def test_a_deleted_page_is_an_error_that_rebuild_mends(filled):
    path = path_of(filled, "Marlock")
    (filled.root / path).unlink()
    assert ("missing-page", path, 1) in found(filled, 1)
    assert "citewiki rebuild" in filled("show", "Marlock", status=2)["error"]["message"]
    filled("rebuild")
    assert found(filled, 0) == []


def test_verify_notices_a_change_or_a_loss_of_any_file_that_it_answers_for(filled):
    filled.add("fuel.md", FUEL)
    files = filled.files("ledger", "text", "raw/_versions")
    del files["ledger/format.json"]
    for path, data in files.items():
        (filled.root / path).unlink()
        assert filled("verify", status=1)["problems"], path
        if not path.startswith("ledger/heads/"):
            for changed in (data.replace(b"e", b"a"), data + b" "):
                (filled.root / path).write_bytes(changed)
                assert filled("verify", status=1)["ok"] is False, path
        (filled.root / path).write_bytes(data)
    assert filled("verify")["ok"] is True

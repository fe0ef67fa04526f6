"""`lint` for links and structure, and `verify`."""

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, path_of

CODES_BY_TEXT = {
    "[[Zorvane]] [[zorvane.md|x]] [[concepts/Zorvane]] [[Zorvane#sources]] [[#Index]]": [],
    "[x](concepts/Zorvane.md) [x](<../raw/a b.pdf>) [x](../raw/a%20b.pdf) ![[a b.pdf#page=3]]": [],
    "| [[Zorvane\\|x]] | [x](https://example.org/a) [x](mailto:a@example.org) |": [],
    "`[[No]]` %%[[No]]%% <!-- [[No]] --> \\[[No]]\n```\n[[No]]\n```": [],
    "[[Nowhere]] [x](nowhere.md) ![[a b]]": ["dead-link"] * 3,
    "[[Zorvane#Nothing]] [[text/ferry#^nothing]]": ["dead-link"] * 2,
    "A remark.[^lost]": ["undefined-footnote"],
}


def build_ferry_vault(root):
    vault = init_vault(root)
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    return vault


@pytest.fixture
def ferry_vault(built_once):
    return built_once(build_ferry_vault)


def lint_problems(vault, status):
    """Return the code, path and line of each error and warning."""
    problems = []
    for finding in vault("lint", status=status)["findings"]:
        if finding["severity"] != "hint":
            problems.append((finding["code"], finding["path"], finding["line"]))
    return problems


def test_links_are_read_as_obsidian_reads_them(ferry_vault):
    ferry_vault.write("raw/a b.pdf", "")
    index = ferry_vault.read("wiki/index.md") + "\n"
    for text, codes in CODES_BY_TEXT.items():
        ferry_vault.write("wiki/index.md", f"{index}{text}\n".replace("\n", "\r\n"))
        expected = [(code, "wiki/index.md", index.count("\n") + 1) for code in codes]
        assert lint_problems(ferry_vault, status=int("dead-link" in codes)) == expected, text


def test_an_orphan_and_broken_properties_are_warnings(ferry_vault):
    ferry_vault.write("wiki/mine.md", "---\na: 1\nb: c: d\n---\nAlone.\n")
    assert sorted(lint_problems(ferry_vault, status=0)) == [
        ("broken-frontmatter", "wiki/mine.md", 3),
        ("orphan", "wiki/mine.md", 1),
    ]


def test_a_deleted_page_is_an_error_that_rebuild_fixes(ferry_vault):
    path = path_of(ferry_vault, "Marlock")
    (ferry_vault.root / path).unlink()
    assert ("missing-page", path, 1) in lint_problems(ferry_vault, status=1)
    assert "citewiki rebuild" in ferry_vault("show", "Marlock", status=2)["error"]["message"]
    ferry_vault("rebuild")
    assert lint_problems(ferry_vault, status=0) == []


def test_verify_notices_a_change_or_a_loss_of_any_ledger_text_or_version_file(ferry_vault):
    ferry_vault.add("fuel.md", FUEL)
    files = ferry_vault.files("ledger", "text", "raw/_versions")
    del files["ledger/format.json"]
    for path, data in files.items():
        (ferry_vault.root / path).unlink()
        assert ferry_vault("verify", status=1)["problems"], path
        if not path.startswith("ledger/heads/"):
            for changed in (data.replace(b"e", b"a"), data + b" "):
                (ferry_vault.root / path).write_bytes(changed)
                assert ferry_vault("verify", status=1)["ok"] is False, path
        (ferry_vault.root / path).write_bytes(data)
    assert ferry_vault("verify")["ok"] is True

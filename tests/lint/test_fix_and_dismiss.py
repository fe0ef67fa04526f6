"""Silencing, dismissing, `--fix`, and the check at each commit."""

import shutil

import pytest

from support import scripted
from support.lint_findings import append, found, messages
from support.sample_sources import FUEL, assert_rebuild_changes_nothing, path_of


def test_a_rule_is_silenced_by_flag_property_schema_or_settings(ferry_vault):
    ferry_vault.write("wiki/mine.md", "[[Nowhere]]")
    assert found(ferry_vault, "dead-link")
    ferry_vault("lint", "--ignore", "dead-link")
    schema_section = "\n## Lint\n\nRun it weekly.\n\n- Ignore: orphan, `dead-link`\n"
    silencing_files = {
        "wiki/mine.md": "---\nlint-ignore:\n  - dead-link\n---\n[[Nowhere]]",
        "AGENTS.md": ferry_vault.read("AGENTS.md") + schema_section,
        "citewiki.toml": '[lint]\nignore = ["dead-link"]\n',
    }
    for path, text in silencing_files.items():
        before = ferry_vault.read(path)
        ferry_vault.write(path, text)
        codes = {finding["code"] for finding in ferry_vault("lint")["findings"]}
        assert codes.isdisjoint({"dead-link", "ignored-setting"}), path
        ferry_vault.write(path, before)


def test_a_misspelt_rule_is_named(ferry_vault):
    assert "'dead-link'" in ferry_vault("lint", "--only", "deadlink", status=2)["error"]["message"]
    ferry_vault.write("citewiki.toml", '[lint]\nignore = ["orphans"]\n')
    assert "'orphans'" in messages(ferry_vault, "ignored-setting")
    ferry_vault.write("citewiki.toml", "lint = false\n")
    assert "ignore = [" in ferry_vault("lint", status=2)["error"]["message"]


def test_a_dismissal_lasts_until_it_is_taken_back(ferry_vault):
    page = path_of(ferry_vault, "Zorvane")
    append(ferry_vault, page, "See [[Nowhere]].")
    (finding,) = found(ferry_vault, "dead-link")
    ferry_vault("lint", "--dismiss", f"{finding['id']},nonsense", status=2)
    ferry_vault("lint", "--dismiss", finding["id"], "--note", "I will write it")
    scripted.ingest(ferry_vault, ferry_vault.source("fuel.md", FUEL))
    ferry_vault("rename", "Zorvane", "Old Zorvane")
    shutil.rmtree(ferry_vault.root / ".citewiki")
    ferry_vault("rebuild")
    assert not found(ferry_vault, "dead-link")
    assert [dismissed["id"] for dismissed in ferry_vault("lint", "--dismissed")["findings"]] == [
        finding["id"]
    ]
    ferry_vault("lint", "--restore", finding["id"])
    (restored,) = found(ferry_vault, "dead-link")
    assert restored["id"] == finding["id"]
    assert (restored["path"], restored["line"]) != (page, finding["line"])


def test_fix_points_links_at_the_one_page_that_they_can_mean(ferry_vault):
    note = "\ufeff[[Zorvanes#Sources]] `[[Zorvanes]]`\r\n\r\n"
    note += "| [[old/Marlock]] | [x](old/Marlock.md) |\r\n[[Nowhere]]"
    ferry_vault.write("wiki/mine.md", note)
    append(ferry_vault, "wiki/index.md", "[[mine]] and [[Zorvanes|it]]")
    append(ferry_vault, path_of(ferry_vault, "Marlock"), "Home of [[Zorvanes]].")
    assert sum(finding["fixable"] for finding in found(ferry_vault, "dead-link")) == 5
    pages = set(ferry_vault.files("wiki"))
    result = ferry_vault("lint", "--fix", status=1)
    assert len(result["fixed"]) == 5
    assert [finding["message"] for finding in result["findings"] if finding["code"] == "dead-link"] == [
        "There is no page or file 'Nowhere'."
    ]
    assert (ferry_vault.root / "wiki/mine.md").read_bytes().decode() == (
        "\ufeff[[wiki/concepts/Zorvane#Sources|Zorvanes]] `[[Zorvanes]]`\r\n\r\n"
        "| [[wiki/concepts/Marlock\\|Marlock]] | [x](concepts/Marlock.md) |\r\n[[Nowhere]]"
    )
    assert "Home of [[wiki/concepts/Zorvane|Zorvanes]]." in ferry_vault.page("Marlock")
    assert set(ferry_vault.files("wiki")) == pages
    assert_rebuild_changes_nothing(ferry_vault)


@pytest.mark.parametrize(
    ("command", "new"),
    [(("rename", "Marlock", "Port"), "Port"), (("merge", "Marlock", "Zorvane"), "Zorvane")],
)
def test_fix_follows_a_heading_or_block_to_the_page_that_took_it_along(ferry_vault, command, new):
    append(ferry_vault, path_of(ferry_vault, "Marlock"), "## Mine\n\nMy note. ^n1")
    ferry_vault.write(
        "wiki/mine.md",
        "[[Marlock#Mine]] ![[Marlock#^n1]] [x](concepts/Marlock.md#Mine) [[Marlock]] [[Marlock#No]]",
    )
    ferry_vault(*command)
    remaining = ferry_vault("lint", "--fix", "--only", "dead-link", status=1)["findings"]
    assert [("'No'" in finding["message"], finding["fixable"]) for finding in remaining] == [(True, False)]
    assert ferry_vault.read("wiki/mine.md") == (
        f"[[wiki/concepts/{new}#Mine|Marlock]] ![[wiki/concepts/{new}#^n1]] [x](concepts/{new}.md#Mine)"
        " [[Marlock]] [[Marlock#No]]"
    )


def test_fix_restores_a_page_and_leaves_a_link_with_two_meanings(ferry_vault):
    path = path_of(ferry_vault, "Marlock")
    text = ferry_vault.read(path)
    (ferry_vault.root / path).unlink()
    ferry_vault.write("wiki/Zorvane.md", "[[old/Zorvane]]")
    assert f"fixed Restored {path}." in ferry_vault.plain("lint", "--fix", status=1).stdout
    assert ferry_vault.read(path) == text
    assert ferry_vault.read("wiki/Zorvane.md") == "[[old/Zorvane]]"


def test_a_commit_reports_on_the_pages_that_it_touched_and_on_no_other(ferry_vault):
    append(ferry_vault, path_of(ferry_vault, "Zorvane"), "See [[Nowhere]].")
    ferry_vault.write("wiki/mine.md", "[[Elsewhere]]")
    notes = "\n".join(ferry_vault.add("fuel.md", FUEL)["warnings"])
    assert "'Nowhere'" in notes
    assert "Elsewhere" not in notes


def test_the_terminal_groups_findings_and_says_what_to_do(ferry_vault):
    ferry_vault.write("wiki/mine.md", "\n".join(f"[[Gone {number}]]" for number in range(30)))
    output = ferry_vault.plain("lint", status=1).stdout
    assert "error dead-link (30)" in output
    assert "20 more: citewiki lint --only dead-link" in output
    assert output.count("Correct or remove the link") == 1
    assert "Gone 29" in ferry_vault.plain("lint", "--all", status=1).stdout

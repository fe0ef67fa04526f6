"""Silencing, dismissing, `--fix`, and the check at each commit."""

import shutil

import pytest

from support import scripted
from support.lint_findings import append, found, messages
from support.sample_sources import FUEL, assert_rebuild_changes_nothing, path_of


def test_a_rule_is_silenced_by_flag_property_schema_or_settings(filled):
    filled.write("wiki/mine.md", "[[Nowhere]]")
    assert found(filled, "dead-link")
    filled("lint", "--ignore", "dead-link")
    for path, text in {
        "wiki/mine.md": "---\nlint-ignore:\n  - dead-link\n---\n[[Nowhere]]",
        "AGENTS.md": filled.read("AGENTS.md")
        + "\n## Lint\n\nRun it weekly.\n\n- Ignore: orphan, `dead-link`\n",
        "citewiki.toml": '[lint]\nignore = ["dead-link"]\n',
    }.items():
        before = filled.read(path)
        filled.write(path, text)
        assert not {"dead-link", "ignored-setting"} & {own["code"] for own in filled("lint")["findings"]}, (
            path
        )
        filled.write(path, before)


def test_a_misspelt_rule_is_named(filled):
    assert "'dead-link'" in filled("lint", "--only", "deadlink", status=2)["error"]["message"]
    filled.write("citewiki.toml", '[lint]\nignore = ["orphans"]\n')
    assert "'orphans'" in messages(filled, "ignored-setting")
    filled.write("citewiki.toml", "lint = false\n")
    assert "ignore = [" in filled("lint", status=2)["error"]["message"]


def test_a_dismissal_lasts_until_it_is_taken_back(filled):
    page = path_of(filled, "Zorvane")
    append(filled, page, "See [[Nowhere]].")
    (finding,) = found(filled, "dead-link")
    filled("lint", "--dismiss", f"{finding['id']},nonsense", status=2)
    filled("lint", "--dismiss", finding["id"], "--note", "I will write it")
    scripted.ingest(filled, filled.source("fuel.md", FUEL))
    filled("rename", "Zorvane", "Old Zorvane")
    shutil.rmtree(filled.root / ".citewiki")
    filled("rebuild")
    assert not found(filled, "dead-link")
    assert [own["id"] for own in filled("lint", "--dismissed")["findings"]] == [finding["id"]]
    filled("lint", "--restore", finding["id"])
    (back,) = found(filled, "dead-link")
    assert back["id"] == finding["id"]
    assert (back["path"], back["line"]) != (page, finding["line"])


def test_fix_points_links_at_the_one_page_that_they_can_mean(filled):
    note = "\ufeff[[Zorvanes#Sources]] `[[Zorvanes]]`\r\n\r\n"
    note += "| [[old/Marlock]] | [x](old/Marlock.md) |\r\n[[Nowhere]]"
    filled.write("wiki/mine.md", note)
    append(filled, "wiki/index.md", "[[mine]] and [[Zorvanes|it]]")
    append(filled, path_of(filled, "Marlock"), "Home of [[Zorvanes]].")
    assert sum(own["fixable"] for own in found(filled, "dead-link")) == 5
    pages = set(filled.files("wiki"))
    result = filled("lint", "--fix", status=1)
    assert len(result["fixed"]) == 5
    assert [own["message"] for own in result["findings"] if own["code"] == "dead-link"] == [
        "There is no page or file 'Nowhere'."
    ]
    assert (filled.root / "wiki/mine.md").read_bytes().decode() == (
        "\ufeff[[wiki/concepts/Zorvane#Sources|Zorvanes]] `[[Zorvanes]]`\r\n\r\n"
        "| [[wiki/concepts/Marlock\\|Marlock]] | [x](concepts/Marlock.md) |\r\n[[Nowhere]]"
    )
    assert "Home of [[wiki/concepts/Zorvane|Zorvanes]]." in filled.page("Marlock")
    assert set(filled.files("wiki")) == pages
    assert_rebuild_changes_nothing(filled)


@pytest.mark.parametrize(
    ("command", "new"),
    [(("rename", "Marlock", "Port"), "Port"), (("merge", "Marlock", "Zorvane"), "Zorvane")],
)
def test_fix_follows_a_heading_or_block_to_the_page_that_took_it_along(filled, command, new):
    append(filled, path_of(filled, "Marlock"), "## Mine\n\nMy note. ^n1")
    filled.write(
        "wiki/mine.md",
        "[[Marlock#Mine]] ![[Marlock#^n1]] [x](concepts/Marlock.md#Mine) [[Marlock]] [[Marlock#No]]",
    )
    filled(*command)
    left = filled("lint", "--fix", "--only", "dead-link", status=1)["findings"]
    assert [("'No'" in own["message"], own["fixable"]) for own in left] == [(True, False)]
    assert filled.read("wiki/mine.md") == (
        f"[[wiki/concepts/{new}#Mine|Marlock]] ![[wiki/concepts/{new}#^n1]] [x](concepts/{new}.md#Mine)"
        " [[Marlock]] [[Marlock#No]]"
    )


def test_fix_restores_a_page_and_leaves_a_link_with_two_meanings(filled):
    path = path_of(filled, "Marlock")
    text = filled.read(path)
    (filled.root / path).unlink()
    filled.write("wiki/Zorvane.md", "[[old/Zorvane]]")
    assert f"fixed Restored {path}." in filled.plain("lint", "--fix", status=1).stdout
    assert filled.read(path) == text
    assert filled.read("wiki/Zorvane.md") == "[[old/Zorvane]]"


def test_a_commit_reports_on_the_pages_that_it_touched_and_on_no_other(filled):
    append(filled, path_of(filled, "Zorvane"), "See [[Nowhere]].")
    filled.write("wiki/mine.md", "[[Elsewhere]]")
    notes = "\n".join(filled.add("fuel.md", FUEL)["warnings"])
    assert "'Nowhere'" in notes
    assert "Elsewhere" not in notes


def test_the_terminal_groups_findings_and_says_what_to_do(filled):
    filled.write("wiki/mine.md", "\n".join(f"[[Gone {n}]]" for n in range(30)))
    shown = filled.plain("lint", status=1).stdout
    assert "error dead-link (30)" in shown
    assert "20 more: citewiki lint --only dead-link" in shown
    assert shown.count("Correct or remove the link") == 1
    assert "Gone 29" in filled.plain("lint", "--all", status=1).stdout

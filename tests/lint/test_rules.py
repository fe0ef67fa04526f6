"""Each rule that needs no model finds its fault, and leaves the look-alikes alone."""

import os
from itertools import chain

import pytest

from support import scripted
from support.cli_driver import Driver
from support.lint_findings import append, dated, found, messages
from support.sample_sources import FERRY, FUEL, add_as_quotes, path_of

TARGET = "# Oak Yard\n\nWhat's new\n---\n\n## `Tar` & [[Zorvane|pitch]]\n\nText. ^b1\n\n```\n## Hidden\n```\n"
LINKS = {
    "[[oak yard]] [[Deep/OAK YARD.md]] [[Oak Yard#^B1]] [x](deep/Oak%20Yard.md#whats-new) [x](deep/)": 0,
    "[[Oak Yard#Tar pitch]] [[Oak Yard#Oak Yard#What's new]] ![[Oak Yard#^b1]] [x](../AGENTS.md)": 0,
    "Code:\n\n    [[No]]\n\n$$[[1,2]]$$ <code>[[No]]</code> ``a ` [[No]]``": 0,
    "| a |\n|---|\n| [[Oak Yard\\|yard]] |": 0,
    "[[Oak Yard#Hidden]] [[Oak Yard#^b2]] [[Oak-Yard]] [[other/Oak Yard]] ![](gone.png)": 5,
    "- item\n\n    [[No]]": 1,
    f"[[{'a/long' * 80}]] [[a/\0]]": 2,
}


def test_links_in_a_note_resolve_as_in_obsidian(ferry_vault):
    (ferry_vault.root / "wiki/deep").mkdir()
    ferry_vault.write("wiki/deep/Oak Yard.md", TARGET)
    for text, dead_links in LINKS.items():
        ferry_vault.write("wiki/mine.md", text)
        assert len(found(ferry_vault, "dead-link")) == dead_links, text


def test_an_untouched_page_is_caught_when_what_it_links_to_breaks(ferry_vault):
    text = ferry_vault.read("text/ferry.md")
    ferry_vault.write("text/ferry.md", text.replace("^", ""))
    assert path_of(ferry_vault, "Zorvane") in {finding["path"] for finding in found(ferry_vault, "dead-link")}
    ferry_vault("lint", "--fix")
    assert ferry_vault.read("text/ferry.md") == text


def test_a_text_damaged_a_moment_after_its_commit_is_caught(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY))  # A copied vault could have other file times.
    soon = next(vault.root.glob("ledger/texts/*/*.json")).stat().st_mtime + 0.001
    vault.write("text/ferry.md", vault.read("text/ferry.md").replace("^", ""))
    os.utime(vault.root / "text/ferry.md", (soon, soon))
    assert found(vault, "dead-link")


def test_notes_that_only_link_to_each_other_are_orphans(ferry_vault):
    ferry_vault.write("wiki/a.md", "[[b]]")
    ferry_vault.write("wiki/b.md", "[[a]]")
    assert len(found(ferry_vault, "orphan")) == 2
    append(ferry_vault, path_of(ferry_vault, "Marlock"), "See [[a]].")
    assert not found(ferry_vault, "orphan")


def test_notes_are_checked_for_links_names_tags_and_shape(ferry_vault):
    schema = ferry_vault.read("AGENTS.md").replace("## Tags\n", "## Tags\n\n- boats\n")
    ferry_vault.write("AGENTS.md", schema.replace("### entity\n", "### entity\n\n- Fields: maker\n"))
    prose = "We took Zorvane to see Quill Harbour, and `Marlock` too. It was a long day, and it rained a lot."
    ferry_vault.write("wiki/one.md", f"---\ntags: [boats/old, boats]\n---\n{prose}")
    ferry_vault.write("wiki/two.md", f"---\ntags: boat\ntype: entity\n---\n{prose} [[Zorvane]]")
    ferry_vault.write("wiki/trip-log.md", prose + " [[Zorvane]]")
    ferry_vault.write("wiki/Trip logs.md", "# Trip\n")
    note_findings = []
    for finding in ferry_vault("lint")["findings"]:
        path = finding["path"].removeprefix("wiki/")
        if finding["code"] != "orphan" and "/" not in path:
            note_findings.append((finding["code"], path))
    assert sorted(note_findings) == [
        ("duplicate-note", "trip-log.md"),
        ("duplicate-tag", "two.md"),
        ("incomplete-page", "two.md"),
        ("missing-link", "one.md"),
        ("thin-page", "Trip logs.md"),
        ("unlisted-tag", "two.md"),
        ("wanted-page", "one.md"),
    ]


def test_names_that_are_alike_are_reported_and_siblings_are_not(vault):
    duplicates = [
        ("Tide table", "Tidetable"),
        ("Harbour dues", "Harbor dues"),
        ("Windlass", "Windalss"),
        ("Rope of hemp", "Hemp rope"),
        ("Vessel Traffic Service", "VTS"),
        ("Plimsoll", "Plimsoll standard"),
    ]
    siblings = ["Orbit 2", "Orbit 3", "R", "R++", "Hadley Bay", "Hanley Bay", "Oslo 1.2", "Oslo 12"]
    names = [*chain.from_iterable(duplicates), *siblings]
    reply = {
        "subjects": [{"name": name} for name in names],
        "claims": [{"sentences": [number], "about": [name]} for number, name in enumerate(names, 1)],
    }
    add_as_quotes(vault, "all.md", "\n\n".join(f"We spoke of {name} today." for name in names), read=reply)
    reported_pairs = set()
    for finding in found(vault, "duplicate-subject"):
        quoted_names = finding["message"].split("'")[1:4:2]
        reported_pairs.add(frozenset(quoted_names))
    assert reported_pairs == set(map(frozenset, duplicates))
    vault("merge", "Tidetable", "Tide table")
    assert "Tidetable" not in messages(vault, "duplicate-subject")


def test_subjects_that_a_person_split_are_no_duplicates(ferry_vault):
    ferry_vault("split", "Zorvane", "Zorvanne", "--claim", "built of oak")
    assert not found(ferry_vault, "duplicate-subject")


def test_an_adopted_wiki_is_checked_and_never_changed(tmp_path):
    vault = Driver(tmp_path / "theirs")
    pages = {
        "index.md": "# Index\n\n[[tide-tables]]\n",
        "tide-tables.md": "# Tide tables\n\nSee [[The Dues]] and [[Nowhere]].\n",
        "harbour-dues.md": "---\naliases: [The Dues]\n---\n# Harbour dues\n\nSee [[Tide-Tables]].\n",
        "alone.md": "# Alone\n\nSee [[index]].\n",
    }
    for path, text in pages.items():
        vault.write(path, text)
    vault("adopt")
    findings = vault("lint", "--fix", status=1)["findings"]
    assert [(finding["code"], finding["path"]) for finding in findings if finding["severity"] != "hint"] == [
        ("dead-link", "tide-tables.md"),
        ("alias-link", "tide-tables.md"),
        ("orphan", "alone.md"),
    ]
    assert {path: vault.read(path) for path in pages} == pages


def test_originals_that_changed_or_went_missing(vault):
    vault.write("raw/fuel.md", FUEL)
    vault.write("raw/gone.md", "# Gone\n\nThis note will be deleted soon.\n")
    scripted.ingest(vault)
    vault.write("raw/fuel.md", FUEL)
    assert not found(vault, "changed-original")
    vault.write("raw/fuel.md", FUEL.replace("week", "year"))
    (vault.root / "raw/gone.md").unlink()
    assert "citewiki ingest raw/fuel.md" in found(vault, "changed-original")[0]["advice"]
    assert "raw/gone.md" in messages(vault, "missing-original")


@pytest.fixture
def old_vault(vault):
    text = "Zorvane carries forty passengers. Zorvane was built of oak."
    scripted.ingest(vault, vault.source("old.md", dated("Old rules", "2001-02-03", text)))
    return vault


def test_statements_on_old_or_superseded_sources(old_vault):
    assert not found(old_vault, "stale-statement") + found(old_vault, "superseded-source")
    append(old_vault, "AGENTS.md", "## Lint\n\n- Stale after: 18 months")
    (stale,) = [
        finding
        for finding in found(old_vault, "stale-statement")
        if finding["path"] == path_of(old_vault, "Zorvane")
    ]
    assert "Zorvane" in old_vault.read(stale["path"]).split("\n")[stale["line"] - 1]
    old_vault("mark", "old.md", "--superseded")
    paths = {finding["path"] for finding in found(old_vault, "superseded-source")}
    assert path_of(old_vault, "Zorvane") in paths
    assert "wiki/sources/old.md" not in paths
    append(old_vault, "AGENTS.md", "- Stale after: soon")
    assert "18 months" in messages(old_vault, "bad-schema")


def test_a_lead_that_newer_claims_have_overtaken(old_vault):
    assert not found(old_vault, "overtaken-lead")
    text = "Zorvane is now a museum. Zorvane lies in a dry dock. Zorvane opens on weekdays."
    add_as_quotes(old_vault, "new.md", dated("New guide", "2020-01-01", text))
    assert "3 newer claims came, from New guide" in messages(old_vault, "overtaken-lead")


def test_thin_and_single_source_pages_are_hints(ferry_vault):
    hints = {(finding["code"], finding["path"]) for finding in ferry_vault("lint")["findings"]}
    assert hints == {
        ("thin-page", path_of(ferry_vault, "Marlock")),
        ("single-source", path_of(ferry_vault, "Zorvane")),
    }


def test_a_moved_page_is_not_missing(ferry_vault):
    (ferry_vault.root / path_of(ferry_vault, "Marlock")).rename(ferry_vault.root / "wiki/Town.md")
    assert [finding["path"] for finding in found(ferry_vault, "moved-page")] == ["wiki/Town.md"]
    assert not found(ferry_vault, "missing-page")


@pytest.mark.parametrize(
    ("text", "is_warned"),
    [
        ("Zorvane carries forty passengers.", True),
        ("Zorvane formerly carried forty passengers.", False),
        ("Under the Old rules, Zorvane carries forty passengers.", False),
    ],
)
def test_a_statement_that_reads_as_history_is_no_fault(vault, text, is_warned):
    write = scripted.writing({"Zorvane": text + " [@{forty}]"})
    source = vault.source("old.md", dated("Old rules", "2001-02-03", "Zorvane carries forty passengers."))
    scripted.ingest(vault, source, write=write)
    vault("mark", "old.md", "--superseded")
    assert "forty passengers.[^" in vault.page("Zorvane")
    warned_paths = {finding["path"] for finding in found(vault, "superseded-source")}
    assert (path_of(vault, "Zorvane") in warned_paths) == is_warned


def test_brackets_in_a_formula_are_no_link_and_prices_hide_none(vault):
    vault.write("wiki/Sums.md", "Take $[[1,2]]$ twice. It costs $5 at [[Nowhere]], or $6.\n")
    assert ["Nowhere" in finding["message"] for finding in found(vault, "dead-link")] == [True]

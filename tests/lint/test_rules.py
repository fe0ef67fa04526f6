"""Each rule that needs no model finds its fault, and leaves the look-alikes alone."""

import os

import pytest

from support import scripted
from support.cli_driver import Driver
from support.lint_findings import append, dated, found, messages
from support.sample_sources import FUEL, add_as_quotes, path_of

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


def test_links_in_a_note_resolve_as_in_obsidian(filled):
    (filled.root / "wiki/deep").mkdir()
    filled.write("wiki/deep/Oak Yard.md", TARGET)
    for text, dead in LINKS.items():
        filled.write("wiki/mine.md", text)
        assert len(found(filled, "dead-link")) == dead, text


def test_an_untouched_page_is_caught_when_what_it_links_to_breaks(filled):
    text = filled.read("text/ferry.md")
    filled.write("text/ferry.md", text.replace("^", ""))
    assert path_of(filled, "Zorvane") in {own["path"] for own in found(filled, "dead-link")}
    filled("lint", "--fix")
    assert filled.read("text/ferry.md") == text


def test_a_text_damaged_a_moment_after_its_commit_is_caught(filled):
    text = filled.root / "text/ferry.md"
    soon = next(filled.root.glob("ledger/texts/*/*.json")).stat().st_mtime + 0.001
    filled.write("text/ferry.md", filled.read("text/ferry.md").replace("^", ""))
    os.utime(text, (soon, soon))
    assert found(filled, "dead-link")


def test_notes_that_only_link_to_each_other_are_orphans(filled):
    filled.write("wiki/a.md", "[[b]]")
    filled.write("wiki/b.md", "[[a]]")
    assert len(found(filled, "orphan")) == 2
    append(filled, path_of(filled, "Marlock"), "See [[a]].")
    assert not found(filled, "orphan")


def test_notes_are_checked_for_links_names_tags_and_shape(filled):
    schema = filled.read("AGENTS.md").replace("## Tags\n", "## Tags\n\n- boats\n")
    filled.write("AGENTS.md", schema.replace("### entity\n", "### entity\n\n- Fields: maker\n"))
    prose = "We took Zorvane to see Quill Harbour, and `Marlock` too. It was a long day, and it rained a lot."
    filled.write("wiki/one.md", f"---\ntags: [boats/old, boats]\n---\n{prose}")
    filled.write("wiki/two.md", f"---\ntags: boat\ntype: entity\n---\n{prose} [[Zorvane]]")
    filled.write("wiki/trip-log.md", prose + " [[Zorvane]]")
    filled.write("wiki/Trip logs.md", "# Trip\n")
    findings = [
        (own["code"], own["path"][5:]) for own in filled("lint")["findings"] if own["code"] != "orphan"
    ]
    assert sorted(own for own in findings if "/" not in own[1]) == [
        ("duplicate-note", "trip-log.md"),
        ("duplicate-tag", "two.md"),
        ("incomplete-page", "two.md"),
        ("missing-link", "one.md"),
        ("thin-page", "Trip logs.md"),
        ("unlisted-tag", "two.md"),
        ("wanted-page", "one.md"),
    ]


def test_names_that_are_alike_are_reported_and_siblings_are_not(vault):
    twins = [("Tide table", "Tidetable"), ("Harbour dues", "Harbor dues"), ("Windlass", "Windalss")]
    twins += [
        ("Rope of hemp", "Hemp rope"),
        ("Vessel Traffic Service", "VTS"),
        ("Plimsoll", "Plimsoll standard"),
    ]
    others = ["Orbit 2", "Orbit 3", "R", "R++", "Hadley Bay", "Hanley Bay", "Oslo 1.2", "Oslo 12"]
    names = [name for pair in twins for name in pair] + others
    reply = {
        "subjects": [{"name": name} for name in names],
        "claims": [{"sentences": [n], "about": [name]} for n, name in enumerate(names, 1)],
    }
    add_as_quotes(vault, "all.md", "\n\n".join(f"We spoke of {name} today." for name in names), read=reply)
    said = [own["message"] for own in found(vault, "duplicate-subject")]
    assert {frozenset(own.split("'")[1:4:2]) for own in said} == set(map(frozenset, twins))
    vault("merge", "Tidetable", "Tide table")
    assert "Tidetable" not in messages(vault, "duplicate-subject")


def test_subjects_that_a_person_parted_are_no_duplicates(filled):
    filled("split", "Zorvane", "Zorvanne", "--claim", "built of oak")
    assert not found(filled, "duplicate-subject")


def test_an_adopted_wiki_is_checked_and_never_changed(tmp_path):
    theirs = Driver(tmp_path / "theirs")
    pages = {
        "index.md": "# Index\n\n[[tide-tables]]\n",
        "tide-tables.md": "# Tide tables\n\nSee [[The Dues]] and [[Nowhere]].\n",
        "harbour-dues.md": "---\naliases: [The Dues]\n---\n# Harbour dues\n\nSee [[Tide-Tables]].\n",
        "alone.md": "# Alone\n\nSee [[index]].\n",
    }
    for path, text in pages.items():
        theirs.write(path, text)
    theirs("adopt")
    findings = theirs("lint", "--fix", status=1)["findings"]
    assert [(own["code"], own["path"]) for own in findings if own["severity"] != "hint"] == [
        ("dead-link", "tide-tables.md"),
        ("alias-link", "tide-tables.md"),
        ("orphan", "alone.md"),
    ]
    assert {path: theirs.read(path) for path in pages} == pages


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
def aged(vault):
    text = "Zorvane carries forty passengers. Zorvane was built of oak."
    scripted.ingest(vault, vault.source("old.md", dated("Old rules", "2001-02-03", text)))
    return vault


def test_statements_on_old_or_superseded_sources(aged):
    assert not found(aged, "stale-statement") + found(aged, "superseded-source")
    append(aged, "AGENTS.md", "## Lint\n\n- Stale after: 18 months")
    (stale,) = [own for own in found(aged, "stale-statement") if own["path"] == path_of(aged, "Zorvane")]
    assert "Zorvane" in aged.read(stale["path"]).split("\n")[stale["line"] - 1]
    aged("mark", "old.md", "--superseded")
    paths = {own["path"] for own in found(aged, "superseded-source")}
    assert path_of(aged, "Zorvane") in paths
    assert "wiki/sources/old.md" not in paths
    append(aged, "AGENTS.md", "- Stale after: soon")
    assert "18 months" in messages(aged, "bad-schema")


def test_a_lead_that_newer_claims_have_overtaken(aged):
    assert not found(aged, "overtaken-lead")
    text = "Zorvane is now a museum. Zorvane lies in a dry dock. Zorvane opens on weekdays."
    add_as_quotes(aged, "new.md", dated("New guide", "2020-01-01", text))
    assert "3 newer claims came, from New guide" in messages(aged, "overtaken-lead")


def test_thin_and_single_source_pages_are_hints(filled):
    hints = {(own["code"], own["path"]) for own in filled("lint")["findings"]}
    assert hints == {("thin-page", path_of(filled, "Marlock")), ("single-source", path_of(filled, "Zorvane"))}


def test_a_moved_page_is_not_missing(filled):
    (filled.root / path_of(filled, "Marlock")).rename(filled.root / "wiki/Town.md")
    assert [own["path"] for own in found(filled, "moved-page")] == ["wiki/Town.md"]
    assert not found(filled, "missing-page")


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
    assert (
        path_of(vault, "Zorvane") in {own["path"] for own in found(vault, "superseded-source")}
    ) == is_warned


def test_brackets_in_a_formula_are_no_link_and_prices_hide_none(vault):
    vault.write("wiki/Sums.md", "Take $[[1,2]]$ twice. It costs $5 at [[Nowhere]], or $6.\n")
    assert ["Nowhere" in own["message"] for own in found(vault, "dead-link")] == [True]

"""A person's words among generated ones, while sources change and pages move."""

import re
import subprocess

import pytest

from support import scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, add_as_quotes, assert_sound, path_of

FIFTY = FERRY.replace("forty", "fifty")
SEATS = r"Zorvane carries forty passengers\.\[\^\w+\]"
SEATS_QUOTED = r"(?m)^- “Zorvane carries forty.*"


def in_one_paragraph(given):
    markdown = scripted.write(given)["markdown"]
    return {"markdown": re.sub(r"(?<=\d\])\n+(?=\w)", " ", markdown)}


def ingest(vault, name, text):
    scripted.ingest(vault, vault.source(name, text), write=in_one_paragraph)


def edit(vault, pattern, replacement, path=""):
    path = path or path_of(vault, "Zorvane")
    text, count = re.subn(pattern, replacement, vault.read(path), count=1)
    assert count
    vault.write(path, text)


def body(vault):
    return vault.read(path_of(vault, "Zorvane"))


def outdated(vault):
    return vault("lint", "--only", "outdated-edit", status=None)["findings"]


@pytest.fixture
def written(new_vault):
    vault = new_vault("--no-git")
    ingest(vault, "ferry.md", FERRY)
    ingest(vault, "fuel.md", FUEL)
    assert re.search(rf"{SEATS} .*diesel", body(vault))
    return vault


@pytest.fixture
def quoted(new_vault):
    vault = new_vault("--no-git")
    add_as_quotes(vault, "ferry.md", FERRY)
    return vault


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"(?m)^Zorvane is a ferry.*", r"\g<0> I rode it in May."),
        (r"(?m)^Zorvane is a ferry", r"I rode it in May. \g<0>"),
        (SEATS, r"\g<0> I rode it in May."),
        (rf"({SEATS}) ", r"\1\n\nI rode it in May.\n\n"),
        (r"(?m)^Zorvane is a ferry", "I rode it in May, and Zorvane is a ferry"),
        (r"built of oak\.", "built of oak (I rode it in May)."),
        (rf"({SEATS}) (.*)", r"\2 \1 I rode it in May."),
    ],
    ids=["after", "before", "between", "split", "opening", "inside", "reordered"],
)
def test_untouched_sentences_update_and_leave_with_their_source(written, pattern, replacement):
    edit(written, pattern, replacement)
    ingest(written, "ferry.md", FIFTY)
    edit(written, r"\Z", "\nA later thought.\n")
    before = body(written)
    written("remove", "fuel.md")

    page = body(written)
    prose = re.sub(r"(?m)^\[\^.*", "", page)
    for words in ("I rode it in May", "fifty", "a ferry that serves", "built of oak"):
        assert prose.count(words) == 1, page
    assert not re.search("forty|diesel|refuels", page)
    assert not outdated(written)
    written("undo")
    assert body(written) == before
    assert_sound(written)


def test_a_sentence_of_ones_own_keeps_its_place_in_the_paragraph(written):
    edit(written, SEATS, r"\g<0> Too few.")
    written("rebuild")
    edit(written, r"\Z", "\nA later thought.\n")
    written("rebuild")
    assert re.search(rf"{SEATS}\nToo few\.\nZorvane was built", body(written))


@pytest.mark.parametrize("block", ["> My own quote.", "- my own item", "Mine. ^mine"])
def test_no_new_sentence_joins_a_block_right_under_its_paragraph(written, block):
    edit(written, r"(?m)^Zorvane is a ferry.*", rf"\g<0>\n{block}")
    ingest(written, "paint.md", "Zorvane is painted blue.")
    assert re.search(rf"painted blue.*\n{re.escape(block)}\n\n", body(written))


def test_a_rewritten_sentence_outlives_its_quote_and_lint_names_it(written):
    edit(written, "runs on diesel fuel", "runs on smelly diesel")
    written("rebuild")
    assert not outdated(written)

    assert any("smelly diesel" in own for own in written("remove", "fuel.md")["warnings"])
    edit(written, r"\Z", "\nA later thought.\n")
    ingest(written, "ferry.md", FIFTY)

    assert not re.search("forty|refuels", body(written))
    (finding,) = outdated(written)
    assert body(written).split("\n")[finding["line"] - 1] == "Zorvane runs on smelly diesel."
    edit(written, "runs on smelly diesel", "ran on smelly diesel once")
    assert not outdated(written)
    written("rebuild")
    assert not outdated(written)
    assert_sound(written)


def test_a_rewritten_quote_keeps_its_sub_item_and_lint_names_it(quoted):
    edit(quoted, r"(?m)^(- “Zorvane carries forty)(.*)", r"\1 thin\2\n    - so few")
    quoted("rebuild")
    assert not outdated(quoted)
    add_as_quotes(quoted, "ferry.md", FIFTY)
    assert re.search(r"forty thin.*\n    - so few\n", body(quoted))
    assert len(outdated(quoted)) == 1


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" ^cap", " ^cap"),
        ("\n    - I counted them", "\n    - I counted them"),
        ("\n\n    - I counted them", "\n\n    - I counted them"),
        (" ^cap\n\t- I counted them", " ^cap\n\t- I counted them"),
        (" I counted them. ^cap", "\n  I counted them. ^cap"),
    ],
)
def test_what_hangs_on_a_quote_follows_each_new_version(quoted, typed, kept):
    edit(quoted, SEATS_QUOTED, rf"\g<0>{typed}")
    for figure in ("fifty", "sixty"):
        add_as_quotes(quoted, "ferry.md", FERRY.replace("forty", figure))
        assert re.findall(r"carries (\w+)", body(quoted)) == [figure]
        assert re.search(rf"carries {figure}.*\]\]{re.escape(kept)}\n", body(quoted))
        edit(quoted, r"\Z", f"\nNow {figure}.\n")
    quoted("undo")
    assert re.search(rf"carries fifty.*\]\]{re.escape(kept)}\n", body(quoted))
    assert_sound(quoted)


@pytest.mark.parametrize("typed", [" ^cap", " So it does."])
def test_a_quote_that_a_page_shows_twice_keeps_what_was_typed_at_the_second(quoted, typed):
    path = "wiki/sources/ferry.md"
    edit(quoted, r"(?s)(serves Marlock.*serves Marlock[^\n]*)", rf"\1{typed}", path)
    add_as_quotes(quoted, "ferry.md", FERRY.replace("a ferry", "a car ferry"))
    first, second = re.findall(r"(?m)^- “Zorvane is a (.*(?:\n  .*)?)", quoted.read(path))
    assert first.startswith("car ferry")
    assert " ".join(second.split()) == first + typed


def test_a_sub_item_whose_quote_has_no_successor_hangs_under_no_other(quoted):
    edit(quoted, SEATS_QUOTED, r"\g<0>\n    - I counted them")
    add_as_quotes(quoted, "ferry.md", FERRY.replace("carries forty passengers", "has a tall red funnel"))
    assert "\n- I counted them\n" in body(quoted)
    assert_sound(quoted)


def test_a_link_to_a_paragraph_lasts_while_its_sentences_come_and_go(written):
    edit(written, r"(?m)^Zorvane is a ferry.*", r"\g<0> ^boat")
    written.write("wiki/Trip.md", f"[[{path_of(written, 'Zorvane').removesuffix('.md')}#^boat]]\n")
    ingest(written, "ferry.md", FIFTY)
    written("remove", "fuel.md")
    assert re.search(r"(?m)^Zorvane is a ferry.*fifty.* \^boat$", body(written))
    assert not re.search("forty|diesel", body(written))
    assert not written("lint", "--only", "dead-link")["findings"]


def test_an_editor_that_saves_an_older_line_with_an_id_brings_back_only_the_id(quoted):
    open_in_the_editor = re.sub(SEATS_QUOTED, r"\g<0> ^cap", body(quoted))
    add_as_quotes(quoted, "ferry.md", FIFTY)
    quoted.write(path_of(quoted, "Zorvane"), open_in_the_editor)
    quoted("rebuild")
    assert re.findall(r"carries (\w+).* \^cap", body(quoted)) == ["fifty"]
    assert "forty" not in body(quoted)


def test_merge_keeps_two_footnotes_of_one_label_apart(quoted):
    paths = {title: path_of(quoted, title) for title in ("Zorvane", "Marlock")}
    for title, path in paths.items():
        edit(quoted, r"\Z", f"\nOn {title}[^1] `[^1]`\n\n[^1]: Heard in {title}\n", path)
    before = [quoted.read(path) for path in paths.values()]
    quoted("merge", "Marlock", "Zorvane")
    labels = dict(re.findall(r"On (\w+)\[\^(.+?)\] `\[\^1\]`", body(quoted)))
    assert len(set(labels.values())) == 2
    assert all(f"[^{label}]: Heard in {title}" in body(quoted) for title, label in labels.items())
    quoted("undo")
    assert [quoted.read(path) for path in paths.values()] == before


def test_two_clones_footnotes_and_block_ids_come_together(vault, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Fictional Person")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "person@example.org")
    add_as_quotes(vault, "ferry.md", FERRY)
    vault.git("clone", "--quiet", ".", "../other")
    other = Driver(vault.root.with_name("other"))
    edit(vault, SEATS_QUOTED, r"\g<0> ^cap")
    for clone, name in ((vault, "theirs"), (other, "mine")):
        edit(clone, r"\Z", f"\nNote of {name}[^1]\n\n[^1]: Proof of {name}\n")
        add_as_quotes(clone, f"{name}.md", f"Zorvane is {name} for the summer.")
    subprocess.run(["git", "pull", "--no-rebase"], cwd=other.root, capture_output=True, check=False)
    other("rebuild")
    labels = dict(re.findall(r"Note of (\w+)\[\^(.+?)\]", body(other)))
    assert len(set(labels.values())) == 2
    assert all(f"[^{label}]: Proof of {name}" in body(other) for name, label in labels.items())
    assert re.findall(r"carries forty.*\]\](.*)", body(other)) == [" ^cap"]
    assert_sound(other)


def test_undoing_a_rename_takes_in_what_was_written_at_the_old_path(quoted):
    path, paths = path_of(quoted, "Zorvane"), set(quoted.files("wiki"))
    quoted("rename", "Zorvane", "Old Ferry")
    edit(quoted, r"\Z", "\nMy note.\n", path)
    for _ in range(2):
        quoted("undo")
        assert set(quoted.files("wiki")) == paths
        assert quoted.read(path).count("My note.") == quoted.read(path).count("carries forty") == 1
        assert_sound(quoted)
        quoted("undo")
        assert "My note." in quoted.read(path)
        assert "My note." not in quoted.read(path_of(quoted, "Old Ferry"))

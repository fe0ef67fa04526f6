"""A person's words among generated ones, while sources change and pages move."""

import re
import subprocess

import pytest

from support import scripted
from support.cli_driver import Driver
from support.empty_vaults import init_vault
from support.sample_sources import FERRY, FUEL, add_as_quotes, assert_sound, path_of

FIFTY = FERRY.replace("forty", "fifty")
SEATS = r"Zorvane carries forty passengers\.\[\^\w+\]"
SEATS_QUOTED = r"(?m)^- “Zorvane carries forty.*"


def write_one_paragraph(task_input):
    markdown = scripted.write(task_input)["markdown"]
    return {"markdown": re.sub(r"(?<=\d\])\n+(?=\w)", " ", markdown)}


def ingest(vault, name, text):
    scripted.ingest(vault, vault.source(name, text), write=write_one_paragraph)


def edit(vault, pattern, replacement, path=""):
    path = path or path_of(vault, "Zorvane")
    text, count = re.subn(pattern, replacement, vault.read(path), count=1)
    assert count
    vault.write(path, text)


def ferry_page(vault):
    return vault.read(path_of(vault, "Zorvane"))


def outdated_edits(vault):
    return vault("lint", "--only", "outdated-edit", status=None)["findings"]


@pytest.fixture
def prose_vault(built_once):
    """The ferry's page is one paragraph of prose, from two sources."""
    return built_once(build_prose_page)


def build_prose_page(root):
    vault = init_vault(root, "--no-git")
    ingest(vault, "ferry.md", FERRY)
    ingest(vault, "fuel.md", FUEL)
    assert re.search(rf"{SEATS} .*diesel", ferry_page(vault))
    return vault


@pytest.fixture
def quote_vault(built_once):
    """The ferry's page is a list of quotes."""
    return built_once(build_quote_page)


def build_quote_page(root):
    vault = init_vault(root, "--no-git")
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
def test_untouched_sentences_update_and_leave_with_their_source(prose_vault, pattern, replacement):
    edit(prose_vault, pattern, replacement)
    ingest(prose_vault, "ferry.md", FIFTY)
    edit(prose_vault, r"\Z", "\nA later thought.\n")
    before = ferry_page(prose_vault)
    prose_vault("remove", "fuel.md")

    page = ferry_page(prose_vault)
    prose = re.sub(r"(?m)^\[\^.*", "", page)
    for words in ("I rode it in May", "fifty", "a ferry that serves", "built of oak"):
        assert prose.count(words) == 1, page
    assert not re.search("forty|diesel|refuels", page)
    assert not outdated_edits(prose_vault)
    prose_vault("undo")
    assert ferry_page(prose_vault) == before
    assert_sound(prose_vault)


def test_a_sentence_of_ones_own_keeps_its_place_in_the_paragraph(prose_vault):
    edit(prose_vault, SEATS, r"\g<0> Too few.")
    prose_vault("rebuild")
    edit(prose_vault, r"\Z", "\nA later thought.\n")
    prose_vault("rebuild")
    assert re.search(rf"{SEATS}\nToo few\.\nZorvane was built", ferry_page(prose_vault))


@pytest.mark.parametrize("block", ["> My own quote.", "- my own item", "Mine. ^mine"])
def test_no_new_sentence_joins_a_block_right_under_its_paragraph(prose_vault, block):
    edit(prose_vault, r"(?m)^Zorvane is a ferry.*", rf"\g<0>\n{block}")
    ingest(prose_vault, "paint.md", "Zorvane is painted blue.")
    assert re.search(rf"painted blue.*\n{re.escape(block)}\n\n", ferry_page(prose_vault))


def test_a_rewritten_sentence_outlives_its_quote_and_lint_names_it(prose_vault):
    edit(prose_vault, "runs on diesel fuel", "runs on smelly diesel")
    prose_vault("rebuild")
    assert not outdated_edits(prose_vault)

    assert any("smelly diesel" in warning for warning in prose_vault("remove", "fuel.md")["warnings"])
    edit(prose_vault, r"\Z", "\nA later thought.\n")
    ingest(prose_vault, "ferry.md", FIFTY)

    assert not re.search("forty|refuels", ferry_page(prose_vault))
    (finding,) = outdated_edits(prose_vault)
    assert ferry_page(prose_vault).split("\n")[finding["line"] - 1] == "Zorvane runs on smelly diesel."
    edit(prose_vault, "runs on smelly diesel", "ran on smelly diesel once")
    assert not outdated_edits(prose_vault)
    prose_vault("rebuild")
    assert not outdated_edits(prose_vault)
    assert_sound(prose_vault)


def test_a_rewritten_quote_keeps_its_sub_item_and_lint_names_it(quote_vault):
    edit(quote_vault, r"(?m)^(- “Zorvane carries forty)(.*)", r"\1 thin\2\n    - so few")
    quote_vault("rebuild")
    assert not outdated_edits(quote_vault)
    add_as_quotes(quote_vault, "ferry.md", FIFTY)
    assert re.search(r"forty thin.*\n    - so few\n", ferry_page(quote_vault))
    assert len(outdated_edits(quote_vault)) == 1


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
def test_what_is_attached_to_a_quote_follows_each_new_version(quote_vault, typed, kept):
    edit(quote_vault, SEATS_QUOTED, rf"\g<0>{typed}")
    for figure in ("fifty", "sixty"):
        add_as_quotes(quote_vault, "ferry.md", FERRY.replace("forty", figure))
        assert re.findall(r"carries (\w+)", ferry_page(quote_vault)) == [figure]
        assert re.search(rf"carries {figure}.*\]\]{re.escape(kept)}\n", ferry_page(quote_vault))
        edit(quote_vault, r"\Z", f"\nNow {figure}.\n")
    quote_vault("undo")
    assert re.search(rf"carries fifty.*\]\]{re.escape(kept)}\n", ferry_page(quote_vault))
    assert_sound(quote_vault)


@pytest.mark.parametrize("typed", [" ^cap", " So it does."])
def test_a_quote_that_a_page_shows_twice_keeps_what_was_typed_at_the_second(quote_vault, typed):
    path = "wiki/sources/ferry.md"
    edit(quote_vault, r"(?s)(serves Marlock.*serves Marlock[^\n]*)", rf"\1{typed}", path)
    add_as_quotes(quote_vault, "ferry.md", FERRY.replace("a ferry", "a car ferry"))
    first, second = re.findall(r"(?m)^- “Zorvane is a (.*(?:\n  .*)?)", quote_vault.read(path))
    assert first.startswith("car ferry")
    assert " ".join(second.split()) == first + typed


def test_a_sub_item_whose_quote_has_no_successor_is_put_under_no_other(quote_vault):
    edit(quote_vault, SEATS_QUOTED, r"\g<0>\n    - I counted them")
    add_as_quotes(quote_vault, "ferry.md", FERRY.replace("carries forty passengers", "has a tall red funnel"))
    assert "\n- I counted them\n" in ferry_page(quote_vault)
    assert_sound(quote_vault)


def test_a_link_to_a_paragraph_lasts_while_its_sentences_come_and_go(prose_vault):
    edit(prose_vault, r"(?m)^Zorvane is a ferry.*", r"\g<0> ^boat")
    prose_vault.write("wiki/Trip.md", f"[[{path_of(prose_vault, 'Zorvane').removesuffix('.md')}#^boat]]\n")
    ingest(prose_vault, "ferry.md", FIFTY)
    prose_vault("remove", "fuel.md")
    assert re.search(r"(?m)^Zorvane is a ferry.*fifty.* \^boat$", ferry_page(prose_vault))
    assert not re.search("forty|diesel", ferry_page(prose_vault))
    assert not prose_vault("lint", "--only", "dead-link")["findings"]


def test_an_editor_that_saves_an_older_line_with_an_id_brings_back_only_the_id(quote_vault):
    open_in_the_editor = re.sub(SEATS_QUOTED, r"\g<0> ^cap", ferry_page(quote_vault))
    add_as_quotes(quote_vault, "ferry.md", FIFTY)
    quote_vault.write(path_of(quote_vault, "Zorvane"), open_in_the_editor)
    quote_vault("rebuild")
    assert re.findall(r"carries (\w+).* \^cap", ferry_page(quote_vault)) == ["fifty"]
    assert "forty" not in ferry_page(quote_vault)


def test_merge_keeps_two_footnotes_of_one_label_apart(quote_vault):
    paths = {title: path_of(quote_vault, title) for title in ("Zorvane", "Marlock")}
    for title, path in paths.items():
        edit(quote_vault, r"\Z", f"\nOn {title}[^1] `[^1]`\n\n[^1]: Heard in {title}\n", path)
    before = [quote_vault.read(path) for path in paths.values()]
    quote_vault("merge", "Marlock", "Zorvane")
    labels = dict(re.findall(r"On (\w+)\[\^(.+?)\] `\[\^1\]`", ferry_page(quote_vault)))
    assert len(set(labels.values())) == 2
    assert all(f"[^{label}]: Heard in {title}" in ferry_page(quote_vault) for title, label in labels.items())
    quote_vault("undo")
    assert [quote_vault.read(path) for path in paths.values()] == before


def test_two_clones_footnotes_and_block_ids_come_together(vault, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Fictional Person")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "person@example.org")
    add_as_quotes(vault, "ferry.md", FERRY)
    vault.git("clone", "--quiet", ".", "../other")
    other_clone = Driver(vault.root.with_name("other"))
    edit(vault, SEATS_QUOTED, r"\g<0> ^cap")
    for clone, name in ((vault, "theirs"), (other_clone, "mine")):
        edit(clone, r"\Z", f"\nNote of {name}[^1]\n\n[^1]: Proof of {name}\n")
        add_as_quotes(clone, f"{name}.md", f"Zorvane is {name} for the summer.")
    subprocess.run(["git", "pull", "--no-rebase"], cwd=other_clone.root, capture_output=True, check=False)
    other_clone("rebuild")
    labels = dict(re.findall(r"Note of (\w+)\[\^(.+?)\]", ferry_page(other_clone)))
    assert len(set(labels.values())) == 2
    assert all(f"[^{label}]: Proof of {name}" in ferry_page(other_clone) for name, label in labels.items())
    assert re.findall(r"carries forty.*\]\](.*)", ferry_page(other_clone)) == [" ^cap"]
    assert_sound(other_clone)


def test_undoing_a_rename_takes_in_what_was_written_at_the_old_path(quote_vault):
    path = path_of(quote_vault, "Zorvane")
    paths = set(quote_vault.files("wiki"))
    quote_vault("rename", "Zorvane", "Old Ferry")
    edit(quote_vault, r"\Z", "\nMy note.\n", path)
    for _ in range(2):
        quote_vault("undo")
        assert set(quote_vault.files("wiki")) == paths
        assert quote_vault.read(path).count("My note.") == quote_vault.read(path).count("carries forty") == 1
        assert_sound(quote_vault)
        quote_vault("undo")
        assert "My note." in quote_vault.read(path)
        assert "My note." not in quote_vault.read(path_of(quote_vault, "Old Ferry"))

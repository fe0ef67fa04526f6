"""A person's edits and deletions on a page with paragraphs, lists, a table, code and long footnotes."""

import re

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.markdown import tokens
from support.sample_page import WrittenPage
from support.sample_sources import assert_sound, stored_pages

PASSAGES = {
    "sentence": ("in good repair", "in fair repair"),
    "inference": ("suits a wooden hull", "suits an old wooden hull"),
    "background": ("steers a boat", "steers any boat"),
    "cell": ("| forty[", "| thirty-odd["),
    "item": ("tests the horn.", "tests the loud horn."),
    "nested item": ("A rod sounds", "A long rod sounds"),
    "lead-in": ("The console starts", "The old console starts"),
    "code": ("motor.start(choke=True)", "motor.start(choke=False)"),
}
FOOTNOTE_LINES = {
    "first quote": ("serves the sound.”", "serves the [outer] sound.”"),
    "second quote": ("The tender burns petrol.”", "The tender burns [cheap] petrol.”"),
    "quoted code": ("engine.start(choke=True)", "engine.start(choke=True)  # sic"),
}


@pytest.fixture
def page(built_once):
    return built_once(build_written_page)


def build_written_page(root):
    return WrittenPage(init_vault(root, "--no-git"))


def replace_page(task_input):
    """Throw the page away, however often the task says not to."""
    return {"markdown": f"# Zorvane [replace]\n\nZorvane is blue. [@{scripted.cite(task_input, 'blue')}]"}


def changing(old, new):
    """Return a `write` override that gives the page back with one change."""

    def write(task_input):
        (markdown,) = (page["markdown"] for page in task_input["pages"] if page["title"] == "Zorvane")
        assert old in markdown
        return {"markdown": markdown.replace(old, new)}

    return write


def user_notes(vault):
    notes = []
    for page in stored_pages(vault):
        notes += page.personal.notes
    return notes


def test_a_remark_is_all_that_is_recorded_as_a_persons_text(page):
    page.edit("\n## Sailing", "\nMy own remark.\n\n## Sailing")
    edited = page.body
    page.vault("rebuild")
    assert page.body == edited
    assert [note.text for note in user_notes(page.vault)] == ["My own remark."]


def test_each_edit_stands_once_in_its_place_and_no_writer_changes_it(page):
    for old, new in (*PASSAGES.values(), *FOOTNOTE_LINES.values()):
        page.edit(old, new)
    edited = page.body
    page.vault("rebuild")
    assert page.body.split() == edited.split()
    assert all(note.replaces for note in user_notes(page.vault))

    offered = page.add_source(write=changing("A rod sounds the bilge.", "The bilge is sounded by rod."))
    assert len(offered["locked"]) == len(PASSAGES) - 1
    assert "A long rod sounds" in offered["notes"]
    assert page.article.split() == edited.partition("\n## Sources")[0].split()
    assert_sound(page.vault)


@pytest.mark.parametrize("name", ["sentence", "cell", "nested item", "code"])
def test_an_edited_passage_stays_when_a_writer_replaces_the_page(page, name):
    old, new = PASSAGES[name]
    page.edit(old, new)
    page.add_source(write=replace_page)
    assert page.article.count(new) == 1 and old not in page.article
    assert "Zorvane is blue.[^" in page.article
    if name == "code":
        assert f'```python\nmotor = connect("port")\n{new}\n```' in page.article
    assert_sound(page.vault)


def test_the_rest_of_a_row_goes_on_updating_after_a_cell_is_edited(page):
    page.edit("| diesel[", "| red diesel[")
    page.edit("| petrol[", "| cheap petrol[")

    def write(task_input):
        markdown = changing("| forty [", "| forty seats [")(task_input)["markdown"]
        return {"markdown": re.sub(r"\| six \| (petrol \[@\w+:\d+)", r"| six seats | \1-5", markdown)}

    page.add_source(write=write)
    rows = re.sub(r"\[\^\w+\]", "", page.article)
    assert "| Ferry | forty seats | red diesel |\n| Tender | six seats | cheap petrol |" in rows
    marks = re.search(r"cheap petrol((?:\[\^\w+\])+) \|", page.article)[1]
    assert marks.count("^") == 2, "The new evidence for the row stands beside that of the edit."
    page.edit("\n## Sailing", "\nMy own remark.\n\n## Sailing")
    page.vault("rebuild")
    assert f"| cheap petrol{marks} |" in page.article
    assert_sound(page.vault)


def test_deleted_passages_stay_deleted_and_take_their_footnotes_along(page):
    for pattern in (r" Its hull is of oak.*", r"\| Tender .*\n", r" +- A rod .*\n", r"motor\.start.*\n"):
        page.edit(re.search(pattern, page.article)[0], "")
    edited = page.article
    offered = page.add_source(write=changing("The console starts", "A console starts"))
    assert len(offered["deleted"]) == 3
    assert page.article == edited
    assert not re.search("planks|petrol|bilge", page.body)
    assert_sound(page.vault)


def test_a_deleted_footnote_comes_back_while_its_mark_stands(page):
    whole = page.body
    page.edit(whole[whole.index("\n[^") :], "\n")
    page.vault("rebuild")
    assert page.body == whole
    assert user_notes(page.vault) == []


def test_edits_outlive_their_source_and_keep_nothing_else_of_it(page):
    for old, new in (*PASSAGES.values(), *FOOTNOTE_LINES.values()):
        page.edit(old, new)
    page.vault("remove", "guide.md")
    for _, new in (*PASSAGES.values(), *FOOTNOTE_LINES.values()):
        assert page.body.count(new.removesuffix("[")) == 1
    assert not re.search(r"checks the hull|connect\(|six|diesel|text/guide", page.body)
    assert "code_block" not in [token.type for token in tokens(page.text)]
    assert_sound(page.vault)


def test_the_quote_that_is_left_stands_in_for_a_withdrawn_passage_until_a_writer_has_seen_it(page):
    page.vault("remove", "survey.md")
    assert "good repair" not in page.body and "bronze" not in page.body
    assert page.article.count("> “Zorvane was built of oak.”") == 1
    assert "| Tender | six | petrol[^" in page.article
    page.add_source()
    assert "> “" not in page.article and "Zorvane was built of oak.[^" in page.article
    assert_sound(page.vault)

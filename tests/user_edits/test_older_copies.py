"""A page that was opened some writes ago is saved. Only what the person typed in it becomes theirs."""

import re
import shutil

import pytest

from support import scripted
from support.cli_driver import Driver
from support.empty_vaults import init_vault
from support.markdown import properties
from support.sample_sources import FERRY, FUEL, REPAIRS, add_as_quotes, assert_sound, path_of

REMARK = "I rode it in May."
SEATS = r"(?m)^(?!\[\^)(.*carries forty passengers\S*( — \[\[.*?\]\])?)"


class FerryWiki:
    """A vault with a page of quotes or of prose on the ferry."""

    def __init__(self, vault, style):
        self.vault = vault
        self.style = style
        self.add("ferry.md", FERRY)
        self.add("fuel.md", FUEL)
        self.path = path_of(vault, "Zorvane")

    def add(self, name, text):
        if self.style == "quotes":
            add_as_quotes(self.vault, name, text)
        else:
            scripted.ingest(self.vault, self.vault.source(name, text))

    @property
    def text(self):
        return self.vault.read(self.path)

    def save(self, text):
        self.vault.write(self.path, text)
        self.vault("rebuild")
        return self.text

    def ingest_changes(self):
        self.add("ferry.md", FERRY.replace("forty", "fifty"))
        self.add("repairs.md", REPAIRS)


@pytest.fixture(params=["quotes", "prose"])
def wiki(request, built_once):
    return built_once(build_ferry_wiki, request.param)


def build_ferry_wiki(root, style):
    return FerryWiki(init_vault(root, "--no-git"), style)


def replace_once(text, pattern, replacement):
    text, count = re.subn(pattern, replacement, text, count=1)
    assert count, text
    return text


def without_seats(text):
    return replace_once(text, r"(?m)^- “Zorvane carries forty.*\n|Zorvane carries forty \w+\.\[\^\w+\] ?", "")


def test_an_older_copy_adds_only_the_line_that_was_typed(wiki):
    older_copy = wiki.text
    wiki.ingest_changes()
    wiki.vault("remove", "fuel.md")
    shutil.rmtree(wiki.vault.root / ".citewiki")
    current = wiki.text
    assert wiki.save(f"{older_copy}\n{REMARK}\n").replace(f"\n{REMARK}\n", "") == current
    assert REMARK in wiki.text
    assert_sound(wiki.vault)


def test_search_takes_no_outdated_line_for_a_note_before_the_next_write(wiki):
    older_copy = wiki.text
    wiki.ingest_changes()
    wiki.vault.write(wiki.path, f"{older_copy}\nThe passengers sang.\n")
    output = wiki.vault("search", "passengers").stdout
    assert "passengers sang" in output
    assert "forty" not in output


def test_a_sentence_typed_beside_an_outdated_one_does_not_keep_it(wiki):
    older_copy = replace_once(wiki.text, SEATS, rf"\1 {REMARK}")
    wiki.ingest_changes()
    page = wiki.save(older_copy)
    assert "forty" not in page
    assert page.count(REMARK) == 1
    assert re.search(rf"carries fifty.*\n *{REMARK}", page), page
    assert_sound(wiki.vault)


def test_an_edit_of_an_outdated_sentence_hides_no_new_one_and_lint_names_it(wiki):
    older_copy = wiki.text.replace("carries forty passengers", "carries forty thin passengers", 1)
    wiki.ingest_changes()
    page = wiki.save(older_copy)
    assert "carries fifty" in page
    assert page.count("forty") == page.count("forty thin") == 1
    assert len(wiki.vault("lint", "--only", "outdated-edit", status=None)["findings"]) == 1
    assert_sound(wiki.vault)


def test_an_outdated_sentence_that_is_pasted_into_the_current_page_goes(wiki):
    outdated = re.search(SEATS, wiki.text)[1]
    wiki.ingest_changes()
    current = wiki.text
    assert wiki.save(f"{current}\n{outdated}\n") == current


@pytest.mark.parametrize(
    "commands",
    [
        [("remove", "ferry.md", "fuel.md"), ("undo",), ("remove", "fuel.md")],
        [("rename", "Zorvane", "Old Ferry"), ("remove", "fuel.md")],
        [("merge", "Zorvane", "Marlock"), ("remove", "fuel.md")],
        [("remove", "fuel.md", "--erase")],
    ],
    ids=["undo", "rename", "merge", "erase"],
)
def test_an_older_copy_brings_nothing_back_after_any_operation(wiki, commands):
    older_copy = wiki.text
    for command in commands:
        wiki.vault(*command)
    current = wiki.text
    assert wiki.save(f"{older_copy}\n{REMARK}\n").replace(f"\n{REMARK}\n", "") == current
    assert REMARK in wiki.text
    assert not [path for path, data in wiki.vault.files("wiki").items() if b"diesel" in data]
    assert_sound(wiki.vault)


def test_a_copy_of_a_generated_line_leaves_with_its_original(wiki):
    copy = re.search(r"(?m)^- “Zorvane carries.*|Zorvane carries forty passengers\.\[\^\w+\]", wiki.text)[0]
    wiki.save(f"{wiki.text}\n{REMARK}\n\n{copy}\n")
    wiki.add("ferry.md", FERRY.replace("forty", "fifty"))
    assert "forty" not in wiki.text
    assert REMARK in wiki.text
    assert_sound(wiki.vault)


def test_a_page_that_is_saved_after_its_removal_keeps_only_what_was_typed(wiki):
    original = wiki.text
    wiki.vault("remove", "ferry.md", "fuel.md")
    wiki.vault.write("wiki/My copy.md", original)
    page = wiki.save(f"{original}\n{REMARK}\n")
    assert page.partition("\n---\n")[2] == f"\n# Zorvane\n\n{REMARK}\n"
    assert "sources" not in properties(page)
    assert wiki.vault.read("wiki/My copy.md") == original
    wiki.vault("undo")
    assert wiki.text.replace(f"\n{REMARK}\n", "") == original
    assert REMARK in wiki.text


def test_a_clone_knows_an_older_copy_too(vault):
    wiki = FerryWiki(vault, "prose")
    older_copy = wiki.text
    wiki.ingest_changes()
    vault.git("clone", "--quiet", "--depth=1", vault.root.as_uri(), "../other")
    wiki.vault = Driver(vault.root.with_name("other"))
    current = wiki.text
    assert wiki.save(f"{older_copy}\n{REMARK}\n").replace(f"\n{REMARK}\n", "") == current


def test_an_older_copy_brings_back_no_property(wiki):
    wiki.vault("alias", "Zorvane", "Old Zed")
    older_copy = wiki.text
    wiki.vault("undo")
    wiki.ingest_changes()
    frontmatter = properties(wiki.save(older_copy.replace("---\n", "---\nrating: 5\n", 1)))
    assert (frontmatter["rating"], frontmatter.get("aliases")) == (5, None)


def test_an_older_copy_deletes_nothing_that_people_wrote_since(wiki):
    wiki.save(f"{wiki.text}\nAn early thought.\n")
    wiki.add("paint.md", "Zorvane is painted green.")
    older_copy = wiki.text
    wiki.save(f"{wiki.text}\nA colleague was here.\n".replace("---\n", "---\nrating: 5\n", 1))
    wiki.ingest_changes()
    page = wiki.save(older_copy.replace("An early thought.", REMARK))
    assert [page.count(text) for text in ("An early", "A colleague", REMARK, "rating: 5")] == [0, 1, 1, 1]


def test_a_deleted_sentence_stays_deleted(wiki):
    assert "forty" not in wiki.save(without_seats(wiki.text))
    wiki.add("repairs.md", REPAIRS)
    wiki.save(f"{wiki.text}\n{REMARK}\n")
    wiki.vault("undo")
    (wiki.vault.root / wiki.path).unlink()
    wiki.vault("rebuild")
    assert "forty" not in wiki.text
    assert all(words in wiki.text for words in ("a ferry that serves", "built of oak", "diesel", REMARK))
    assert_sound(wiki.vault)


def test_a_deletion_counts_only_against_the_version_that_was_open(wiki):
    older_copy = without_seats(wiki.text)
    wiki.add("repairs.md", REPAIRS)
    page = wiki.save(older_copy)
    assert "forty" not in page
    assert "new rudder" in page


def test_an_older_copy_with_other_changes_leaves_a_sentence_deleted(wiki):
    older_copy = wiki.text
    wiki.save(without_seats(older_copy))
    assert "forty" not in wiki.save(f"{older_copy}\n{REMARK}\n")


@pytest.mark.parametrize("way", ["restore the file", "paste the sentence"])
def test_a_deletion_can_be_taken_back(wiki, way):
    original = wiki.text
    sentence = re.search(r"(?m)^- “Zorvane carries.*|Zorvane carries forty passengers\.\[\^\w+\]", original)[
        0
    ]
    wiki.save(without_seats(original))
    assert wiki.save(original if way == "restore the file" else f"{wiki.text}\n{sentence}\n") == original


@pytest.mark.parametrize("left", ["nothing", "the properties", "the title"])
def test_emptying_the_file_deletes_no_sentence(wiki, left):
    original = wiki.text
    title = original.index("# Zorvane\n")
    end = {"nothing": 0, "the properties": title, "the title": title + len("# Zorvane\n")}
    assert wiki.save(original[: end[left]]) == original


def test_the_index_repeats_no_deleted_sentence(new_vault):
    vault = new_vault("--no-git")
    add_as_quotes(vault, "ferry.md", FERRY)
    path = path_of(vault, "Zorvane")
    entry = r"\|Zorvane\]\].*a ferry that serves"
    assert re.search(entry, vault.read("wiki/index.md"))
    vault.write(path, replace_once(vault.read(path), r"(?m)^> “Zorvane is a ferry.*\n.*\n", ""))
    vault("rebuild")
    assert "\n>" not in vault.read(path)
    assert not re.search(entry, vault.read("wiki/index.md"))


def test_a_record_does_not_grow_with_the_number_of_writes(new_vault):
    vault = new_vault("--no-git")
    sizes = []
    for figure in range(100, 106):
        add_as_quotes(vault, "ferry.md", FERRY.replace("forty", str(figure)))
        sizes.append(sum(map(len, vault.files("ledger/pages").values())))
    assert sizes[-1] <= sizes[1] * 1.02

"""6. What a person wrote in a page survives any operation, and the page goes on updating."""

import re
import shutil

import pytest
import yaml

from support import scripted
from support.cli_driver import Driver
from support.markdown import properties, shown
from support.sample_sources import (
    FERRY,
    FUEL,
    REPAIRS,
    add_as_quotes,
    assert_rebuild_changes_nothing,
    assert_sound,
    path_of,
)

BLOCKS = [
    "A paragraph of mine,\nover two lines.  \nWith a hard break.",
    "- [ ] ask the skipper\n    - about the rudder\n\n      and the mast\n1. first",
    "> [!warning] Mine\n> Do not trust this.\n>\n> Really.",
    "```python\nx = 1\n\n\n## Sources\n# Zorvane\n---\n```",
    "A remark.[^mine]\n\n[^mine]: My footnote.",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "## My heading\n\n%% hidden %% #my-tag <b>bold</b> ==bright== 渡し船 ^my-block\n\n---\n\nUnder a rule.",
]
SPOTS = {
    "under the properties": lambda page, text: page.replace("\n---\n", f"\n---\n{text}\n", 1),
    "above the properties": lambda page, text: f"{text}\n\n{page}",
    "under the title": lambda page, text: page.replace("# Zorvane\n", f"# Zorvane\n\n{text}\n", 1),
    "between sections": lambda page, text: page.replace("\n## Sources\n", f"\n{text}\n\n## Sources\n", 1),
    "at the end": lambda page, text: f"{page}\n{text}",
}


class Page:
    """The page Zorvane, which a person edits while this model keeps it up to date."""

    def __init__(self, root, model):
        self.vault = Driver(root)
        self.vault("init", "--no-git")
        self.model = model
        self.add("ferry.md", FERRY)
        self.path = path_of(self.vault, "Zorvane")

    def add(self, name, text):
        self.vault.add(name, text, "--model", self.model, status=None)
        scripted.answer_all(self.vault)

    @property
    def text(self):
        return self.vault.read(self.path)

    def save(self, text):
        assert text != (self.vault.root / self.path).read_bytes().decode()
        self.vault.write(self.path, text)

    def after_updates(self):
        """Add a source, lose the cache and change the source. Return the page, which must have kept up."""
        self.add("fuel.md", FUEL)
        assert "diesel" in self.text
        shutil.rmtree(self.vault.root / ".citewiki")
        self.add("fuel.md", REPAIRS)
        assert "rudder in spring" in self.text
        assert "diesel" not in self.text
        assert_rebuild_changes_nothing(self.vault)
        assert self.text.count("\ncitewiki: ") == 1
        return self.text


@pytest.fixture(params=["builtin", "agent"])
def page(request, built_once):
    return built_once(Page, request.param)


@pytest.mark.parametrize("spot", SPOTS)
def test_blocks_of_every_kind_survive_whole_wherever_they_stand(page, spot):
    personal_text = "\n\n".join(BLOCKS)
    page.save(SPOTS[spot](page.text, personal_text))
    assert page.after_updates().count(personal_text) == 1
    assert properties(page.text)["type"]
    assert_sound(page.vault)


def test_rebuild_leaves_an_edited_page_as_it_was_saved(page):
    text = SPOTS["under the title"](page.text, BLOCKS[0])
    text = SPOTS["between sections"](text, BLOCKS[2])
    text += "\nThe last word.\n"
    page.save(text)
    page.vault("rebuild")
    assert page.text == text


def test_an_item_stays_in_its_list_and_a_section_of_ones_own_takes_no_generated_line(page):
    text, count = re.subn(
        r"(?m)^- \[\[wiki/sources/ferry\|.*\n", r"\g<0>- my own book\n\n## Mine\n\nHm.\n", page.text
    )
    page.save(text)
    after = page.after_updates()
    assert count == 1
    assert re.search(r"(?m)^- \[\[wiki/sources/ferry\|.*\n- my own book\n", after)
    assert after.index("- [[wiki/sources/fuel|") < after.index("## Mine\n\nHm.\n")


def test_a_paragraph_after_a_list_does_not_split_it_when_it_grows(page):
    page.save(re.sub(r"(?m)^- \[\[wiki/sources/ferry\|.*\n", r"\g<0>\nThat is all I have read.\n", page.text))
    after = page.after_updates()
    assert after.index("- [[wiki/sources/fuel|") < after.index("That is all I have read.")


def test_an_edited_line_replaces_its_original_and_outlives_its_source(page):
    page.save(page.text.replace("carries forty passengers", "carries forty (I counted 38) passengers", 1))
    body = [line for line in page.after_updates().split("\n") if not line.startswith("[^")]
    assert sum("I counted 38" in line for line in body) == 1
    assert not any("carries forty passengers" in line for line in body)
    page.add("ferry.md", FERRY.replace("Zorvane carries forty passengers. ", ""))
    assert page.text.count("I counted 38") == 1
    findings = page.vault("lint", status=None)["findings"]
    assert [finding for finding in findings if "footnote" in finding["code"]] == []


def test_an_edited_title_and_heading_stay_and_can_be_edited_again(page):
    page.save(page.text.replace("# Zorvane", "# Zorvane (ferry)").replace("## Sources", "## Sources I read"))
    page.vault("rebuild")
    page.save(page.text.replace("(ferry)", "(old ferry)"))
    headings = re.findall(r"(?m)^##? (?:Zorvane|Sources).*", page.after_updates())
    assert headings == ["# Zorvane (old ferry)", "## Sources I read"]


def test_text_that_a_person_takes_back_is_gone(page):
    page.save(page.text + "\nA passing thought.\n")
    page.vault("rebuild")
    page.save(page.text.replace("A passing thought.", ""))
    assert "passing thought" not in page.after_updates()


def test_properties_tags_and_aliases_survive(page):
    personal_text = "rating: 5 # of 5\nreview: |\n  one\n\n  two\nseen:\n- 2020\nnested: {a: [1, 2]}\n"
    text = re.sub(r"(?m)^(tags|aliases):\n(  - .*\n)*", "", page.text)
    page.save(text.replace("---\n", f"---\n{personal_text}tags: [boats, to/read]\naliases: Old Zed\n", 1))
    assert personal_text in page.after_updates()
    frontmatter = properties(page.text)
    assert {"boats", "to/read"} <= set(frontmatter["tags"])
    assert "Old Zed" in frontmatter["aliases"]
    assert len(frontmatter["sources"]) == 2


def test_obsidians_rewriting_of_the_properties_freezes_none_of_ours(page):
    frontmatter = properties(page.text)
    body = page.text.split("\n---\n", 1)[1]
    rewritten = yaml.safe_dump(frontmatter | {"done": True}, sort_keys=True).replace("'", '"')
    page.save(f"---\n{rewritten}---\n{body}")
    after = properties(page.after_updates())
    assert (after["done"], len(after["sources"])) == (True, 2)


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
def test_a_page_saved_by_another_editor_holds_only_the_persons_words_as_theirs(page, newline, encoding):
    text = f"{page.text}\nCafé visit.\n".replace("\n", newline)
    (page.vault.root / page.path).write_bytes(text.encode(encoding))
    after = page.after_updates()
    assert (after.count("Café visit."), after.count("# Zorvane"), after.count("## Sources")) == (1, 1, 1)
    assert after.startswith("---\n")


def test_an_editor_that_saves_over_a_newer_page_brings_back_no_old_line(page):
    page.add("fuel.md", FUEL)
    open_in_the_editor = page.text
    page.add("fuel.md", REPAIRS)
    page.save(open_in_the_editor + "\nTyped meanwhile.\n")
    page.vault("rebuild")
    assert "Typed meanwhile." in page.text
    assert "rudder in spring" in page.text
    assert "diesel" not in page.text


def test_a_page_with_a_persons_text_stays_when_its_subject_is_gone(page):
    page.save(page.text + "\nI remember this boat.\n")
    page.add("ferry.md", "# Ferry notes\n\nthere is nothing to tell.\n")
    assert "I remember this boat." in page.text
    assert "passengers" not in page.text
    assert_sound(page.vault)
    page.add("ferry.md", FERRY)
    assert path_of(page.vault, "Zorvane") == page.path
    assert "I remember this boat." in page.text
    assert "passengers" in page.text


def test_both_pages_text_and_properties_survive_a_merge(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("tug.md", "Quillet is a green tug."))
    for title in ("Zorvane", "Quillet"):
        path = path_of(vault, title)
        text = vault.read(path).replace("---\n", f"---\nrating: {title} rates high\n", 1)
        vault.write(path, f"{text}\nMy view of {title}.\n")
    scripted.ingest(vault, vault.source("both.md", "Zorvane, also called Quillet, is in the register."))
    merged_page = vault.page("Quillet")
    for title in ("Zorvane", "Quillet"):
        assert f"My view of {title}." in shown(merged_page)
        assert f"{title} rates high" in merged_page
    assert properties(merged_page)["rating"]
    assert_sound(vault)


def test_the_index_a_source_page_and_the_log_keep_a_persons_text(vault):
    vault.add("ferry.md", FERRY)
    paths = ("wiki/index.md", "wiki/sources/ferry.md", "wiki/log.md")
    for path in paths:
        vault.write(path, vault.read(path) + "\nStart here, reader.")
    vault.add("fuel.md", FUEL)
    vault.add("ferry.md", FERRY + "\nSee [the report](fuel.md).\n")
    for path in paths:
        assert vault.read(path).count("\nStart here, reader.\n") == 1
        assert "Fuel report" in vault.read(path)
    assert_sound(vault)


def test_text_in_an_overflow_part_moves_to_its_page_when_the_part_goes(vault):
    def add_crates(count):
        text = "\n\n".join(
            f"Zorvane carried crate number {number} across the bay." for number in range(count)
        )
        add_as_quotes(vault, "crates.md", text)

    add_crates(60)
    (part,) = [path for path in vault.files("wiki") if path.startswith("wiki/more/") and "Zorvane" in path]
    vault.write(part, vault.read(part).replace("\n# Zorvane", "\n# Crates of Zorvane") + "\nSo many.\n")
    add_crates(70)
    assert "So many." in vault.read(part)
    assert "number 69" in vault.read(part)
    add_crates(2)
    assert not (vault.root / part).exists()
    assert "So many." in vault.page("Zorvane")
    assert "# Crates of Zorvane" in vault.page("Zorvane")
    assert "\n# Zorvane\n" in vault.page("Zorvane")
    assert_sound(vault)


def test_a_persons_own_file_is_never_taken_for_a_page(vault):
    for folder, name in (("concepts", "Zorvane"), ("entities", "Zorvane"), ("sources", "FERRY")):
        (vault.root / "wiki" / folder).mkdir(exist_ok=True)
        vault.write(f"wiki/{folder}/{name}.md", "All mine.")
    before = {path: data for path, data in vault.files("wiki").items() if data == b"All mine."}
    vault.add("ferry.md", FERRY)
    vault("rebuild")
    assert before.items() <= vault.files("wiki").items()
    assert "passengers" in vault.page("Zorvane")

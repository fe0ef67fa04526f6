"""What a writer can put on a page, and what code adds. The model is scripted."""

import re

import pytest

from support import sample_sources, scripted
from support.scripted_provider import editing, replying, source
from support.scripted_sources import OFFER, TRIAL, body, file_under

RESERVE = file_under("Reserve")
ARTICLE = """Reserve is *stored* **power**. [~{45 seconds}] A rotor gives it for $t = 45$ seconds. [@{45}]

## How it `fails`

Two things went wrong: [@{salt air}, {47 days}]

1. A bearing rusted. [@{salt air}]
   - The cause was salt. [@{salt air}]
2. The spare was late. [@{47 days}]

### In code

Model it as `list[int] | None`, or call `f(**kwargs) # twice`: [~{45 seconds}]

```python
def reserve(seconds: list[int]) -> bool:
    return seconds[0] < 45  # [@not:1] a mark
```

## Kinds

| Store | Lasts | Spares |
|---|---|---|
| Rotor | 45 seconds [@{45 seconds}] | 47 days [@{47 days}] |
| Cells | 30 minutes | on the island [@{30 minutes}, {island}] |
"""


def without_marks(text):
    return re.sub(r" ?\[(?:\^[~\w]+|[@~]\{.*?\})\]", "", text)


def write_article(vault, model, markdown, *texts):
    """Have the model write this Markdown, and return the page's article without its footnote marks."""
    write = replying(f"# Reserve\n\n{markdown}")
    run = model.ingest(vault, *(texts or (TRIAL, OFFER)), read=RESERVE, write=write)
    assert run.left_out == {}
    return without_marks(body(vault, "Reserve").partition("# Reserve\n")[2]).strip()


def test_a_page_is_the_writers_markdown_with_a_footnote_for_each_passage(vault, model):
    assert write_article(vault, model, ARTICLE) == without_marks(ARTICLE).strip()
    page = vault.page("Reserve")
    assert body(vault, "Reserve").count("[^") == 10
    assert set(re.findall(r"\[\^([~\w]+)\](?!:)", page)) == set(re.findall(r"\[\^([~\w]+)\]:", page))
    assert "**power**.[^~" in page
    assert "seconds.[^~" not in page
    sample_sources.assert_sound(vault)


def test_all_that_a_writer_may_use_comes_back_unchanged(vault, model):
    write_article(vault, model, ARTICLE)
    before = body(vault, "Reserve").partition("# Reserve")[2]
    run = model.ingest(vault, source("Note", "Fog came."), read=RESERVE, write=editing("Reserve"))
    assert run.statements == []
    assert body(vault, "Reserve").partition("# Reserve")[2] == before


def test_code_adds_only_frontmatter_related_pages_sources_and_footnotes(vault, model):
    markdown = "# Flywheel\n\nIt lasts less than cells do. [~{45 seconds}, {30 minutes}]"
    model.ingest(vault, TRIAL, OFFER, write=replying(markdown))
    page = vault.page("Flywheel")
    assert page.startswith("---\n")
    assert re.findall(r"^#+ .*", page, re.MULTILINE) == ["# Flywheel", "## Related", "## Sources"]
    assert without_marks(body(vault, "Flywheel")).endswith("# Flywheel\n\nIt lasts less than cells do.\n")
    footnote = page[page.index("\n[^~") :]
    assert "45 seconds" in footnote
    assert "30 minutes" in footnote
    assert "[[text/Flywheel trial#^" in footnote
    assert "salt air" not in page


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        ("| Rotor | `int | None` [~{45}] |", r"| Rotor | `int \| None` |"),
        ("| Rotor | see [[Flywheel trial|the trial]] [~{45}] |", r"\|the trial]] |"),
        ("| Rotor | brief | [~{45}] |", "| Rotor | brief |"),
        ("| Rotor | brief | [~{45}]", "| Rotor | brief |"),
        ("| Rotor | brief [~{45}] | and loud [~{45}] |", "and loud |"),
    ],
)
def test_a_stray_pipe_in_a_row_loses_no_words(vault, model, row, shown):
    assert shown in write_article(vault, model, f"| Store | Note |\n|---|---|\n{row}")


def test_a_link_leads_to_a_page_or_to_an_address_in_the_evidence(vault, model):
    text = source("Guide", "The manual is at https://rotors.example/manual for all.")
    markdown = (
        "See [[Guide|the guide]], [[Atlantis]], [the manual](https://rotors.example/manual), "
        "[a shop](https://shop.example/) and https://other.example/x too. [~{manual}]"
    )
    assert write_article(vault, model, markdown, text) == (
        "See [[wiki/sources/Guide|the guide]], Atlantis, [the manual](https://rotors.example/manual), "
        "a shop and `https://other.example/x` too."
    )


@pytest.mark.parametrize(
    ("markup", "active"),
    [
        ("<b>bold</b>", r"(?<!\\)<"),
        ("![a picture](https://pictures.example/a.png)", r"!\[|pictures"),
        ("![[Flywheel trial]]", r"!\[\["),
        ("a note[^1] and ^[another]", r"(?<!\\)\[|(?<!\\)\^"),
        ("%%hidden%% ==bright== #tag key:: value", r"%%|==|(?<!\\)#|(?<!\\)::"),
        ("`= this.file.name` and `$= dv.pages()`", r"`\$?="),
        ("a query:\n\n```dataviewjs\ndv.pages()\n```\n\n", r"```\w"),
    ],
)
def test_other_markup_is_inert(vault, model, markup, active):
    article = write_article(vault, model, f"It shows {markup} [~{{45 seconds}}]")
    assert article.startswith("It shows ")
    assert not re.search(active, article)


def test_a_page_is_linked_at_its_first_mention(vault, model):
    markdown = (
        "# Flywheel\n\nThe battery holds full power for 30 minutes. [@{30 minutes}]\n\n"
        "A battery outlasts the flywheel. [~{30 minutes}, {45 seconds}]"
    )
    model.ingest(vault, TRIAL, OFFER, write=replying(markdown))
    assert re.findall(r"\[\[.*?\]\]", body(vault, "Flywheel").partition("# Flywheel")[2]) == [
        "[[wiki/concepts/Battery|battery]]"
    ]


def test_a_source_page_takes_the_shape_of_its_kind(vault, model):
    markdown = "# Flywheel trial\n\n## Limitations\n\nA bearing took 47 days to arrive. [@{47 days}]"
    run = model.ingest(vault, TRIAL, read=file_under("Reserve", kind="paper"), write=replying(markdown))
    assert run.offered("Flywheel trial")["sections"] == ["Summary", "Method", "Results", "Limitations"]
    page = vault.page("Flywheel trial")
    assert "kind: paper" in page
    assert "## Limitations\n\nA bearing took 47 days" in page


def test_the_log_records_a_new_inference_and_a_closed_question(vault, model):
    first_page = (
        "# Reserve\n\nParts are the weak point. [~{47 days}]\n\nIs anything kept on the island? [~{47 days}]"
    )
    model.ingest(vault, TRIAL, read=RESERVE, write=replying(first_page))

    def second_page(task_input):
        old = re.search(r"\[~(\w+:5)\]", str(task_input["pages"]))[1]
        new = scripted.cite(task_input, "Spare modules")
        return f"# Reserve\n\nParts were the weak point, and now are stocked. [~{old}, {new}]"

    model.ingest(vault, OFFER, read=RESERVE, write=replying(second_page))
    assert "Parts are the weak point" not in vault.page("Reserve")
    log = vault.read("wiki/log.md")
    assert "Question closed: Is anything kept on the island?" in log
    assert "New inference: Parts were the weak point" in log


def test_headings_follow_the_language_of_the_sources(vault):
    vault.add(
        "schwungrad.md",
        "# Schwungrad\n\nEin Schwungrad ist ein Speicher, der die Energie in einem Rotor hält. "
        "Das Schwungrad wurde auf der Insel nicht mehr gewartet, und es ist seit dem Winter defekt.\n",
    )
    assert "## Quellen" in vault.page("Schwungrad")

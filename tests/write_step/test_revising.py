"""What a reply does to a page that has text already. The model is scripted."""

import re

import pytest

from support import sample_sources, scripted
from support.empty_vaults import init_vault
from support.provider_server import Stopped
from support.scripted_provider import editing, replying, scripted_provider, source
from support.scripted_sources import OFFER, TRIAL, body, file_under

PAGE = """# Flywheel

The flywheel is a store of power. [~{45 seconds}] It runs for 45 seconds. [@{45 seconds}]

## Faults

Salt air ruined a bearing. [@{salt air}]

## Spares

| Part | Wait |
|---|---|
| Bearing | 47 days [@{47 days}] |
"""
LEAD = "It runs for 45 seconds."
FAULT = "Salt air ruined a bearing."
WAIT = "| 47 days[^"
NEWS = "The margin was small. [@{margin}]"
EMPTYING = "# Flywheel\n\n## Faults\n\n## Spares\n"


@pytest.fixture
def vault(built_once):
    """The flywheel's page is written."""
    return built_once(build_written_page)


def build_written_page(root):
    vault = init_vault(root, "--no-git")
    with pytest.MonkeyPatch.context() as monkeypatch, scripted_provider(monkeypatch) as model:
        model.ingest(vault, TRIAL, write=replying(PAGE))
    return vault


def headings(vault, title="Flywheel"):
    return re.findall(r"^#+ (.*)", body(vault, title), re.MULTILINE)[1:]


def moving_spares(title):
    def markdown(task_input):
        (page,) = [page["markdown"] for page in task_input["pages"] if page["title"] == "Flywheel"]
        return f"# Flywheel\n\n## Spares\n\n# {title}\n{page.partition('## Spares')[2]}"

    return replying(markdown)


def test_passages_that_come_back_unchanged_are_not_judged_and_keep_their_provenance(vault, model):
    run = model.ingest(vault, OFFER, write=editing("Flywheel", then=f"## Margin\n\n{NEWS}"))
    assert [statement["text"] for statement in run.statements] == ["Margin", "The margin was small."]
    vault("remove", "Battery offer.md", "--erase")
    assert all(text in body(vault, "Flywheel") for text in (LEAD, FAULT, WAIT))
    assert "Margin" not in vault.page("Flywheel")


@pytest.mark.parametrize(
    ("old", "new", "judged"),
    [
        ("ruined", "wrecked", ["Salt air wrecked a bearing."]),
        (":4]", ":3-4]", [FAULT]),
        ("bearing. [@", "bearing. [~", [FAULT]),
        ("## Faults", "## Myths", [FAULT]),
        ("## Faults", "## Faults\n\n### Rumoured", [FAULT]),
        ("| Wait |", "| Life |", ["Bearing — Life: 47 days"]),
        ("| Bearing |", "| Rotor |", ["Rotor — Wait: 47 days"]),
        ("The flywheel is a store", "The bearing is a store", ["The bearing is a store of power.", LEAD]),
    ],
    ids=["words", "citation", "kind", "heading", "subheading", "header", "row", "pronoun"],
)
def test_a_passage_is_judged_again_against_its_quotes_when_its_meaning_may_change(
    vault, model, old, new, judged
):
    run = model.ingest(vault, OFFER, write=editing("Flywheel", old, new))
    assert run.judged == judged
    (task_input,) = run.inputs("check")
    for statement in task_input["statements"]:
        citations = set(scripted.new_citations({"new": statement.get("cites", "")}))
        assert citations <= set(scripted.sentences(task_input))


def test_an_omitted_section_stays_and_an_empty_heading_deletes_one_which_is_logged(vault, model):
    model.ingest(vault, OFFER, write=replying(f"# Flywheel\n\n## Faults\n\n## Margin\n\n{NEWS}"))
    assert headings(vault) == ["Margin", "Spares"]
    assert LEAD in vault.page("Flywheel")
    assert FAULT not in vault.page("Flywheel")
    assert FAULT in vault.read("wiki/log.md")


def test_sections_and_passages_take_the_writers_order(vault, model):
    def markdown(task_input):
        (page,) = [page["markdown"] for page in task_input["pages"] if page["title"] == "Flywheel"]
        _, faults, spares = page.split("\n## ")
        faults = faults.replace("Faults\n", f"Faults\n\n{NEWS}\n")
        return f"# Flywheel\n\n## {spares}\n\n## {faults}\n\n## faults\n"

    model.ingest(vault, OFFER, write=replying(markdown))
    page = body(vault, "Flywheel")
    assert headings(vault) == ["Spares", "Faults"]
    assert page.index(LEAD) < page.index(WAIT) < page.index("margin was small") < page.index(FAULT)


def test_a_reply_can_replace_a_whole_page(vault, model):
    def markdown(task_input):
        key = re.search(r"\[@(\w+):4\]", str(task_input["pages"]))[1]
        return f"# Flywheel [replace]\n\nIt ran for 45 seconds until a bearing rusted. [@{key}:3-4] {NEWS}"

    run = model.ingest(vault, OFFER, write=replying(markdown))
    assert len(run.writes) == 1
    assert headings(vault) == []
    assert "until a bearing rusted.[^" in vault.page("Flywheel")
    assert "47 days" in vault.read("wiki/log.md")


def test_a_reply_that_empties_a_page_is_sent_back_and_its_other_pages_are_kept(vault, model):
    first = f"{EMPTYING}\n# Battery\n\nIt lasts 30 minutes. [@{{30 minutes}}]"
    run = model.ingest(vault, OFFER, write=replying(first, sent_back=f"# Flywheel\n\n## Margin\n\n{NEWS}"))
    assert [entry["page"] for entry in run.writes[1]["sent_back"]] == ["Flywheel"]
    assert headings(vault) == ["Faults", "Spares", "Margin"]
    assert "It lasts 30 minutes.[^" in vault.page("Battery")


@pytest.mark.parametrize(
    "markdown", [EMPTYING, "# Flywheel [replace]\n", f"# Flywheel\n\n{NEWS}\n\n## Faults"]
)
def test_a_page_that_is_emptied_twice_keeps_its_passages(vault, model, markdown):
    assert len(model.ingest(vault, OFFER, write=replying(markdown)).writes) == 2
    assert all(text in body(vault, "Flywheel") for text in (LEAD, FAULT, WAIT))


def test_a_writer_who_insists_on_replacing_a_page_has_its_way(vault, model):
    assert len(model.ingest(vault, OFFER, write=replying(f"# Flywheel [replace]\n\n{NEWS}")).writes) == 2
    assert FAULT not in vault.page("Flywheel")
    assert FAULT in vault.read("wiki/log.md")
    assert "The margin was small.[^" in vault.page("Flywheel")


@pytest.mark.parametrize(
    ("old", "new"),
    [(FAULT, "Salt air ruined 9 bearings."), (":4]", ":99]"), ("a bearing. [@", "one bearing. [@no")],
)
def test_a_passage_comes_back_when_its_rewording_fails(vault, model, old, new):
    assert model.ingest(vault, OFFER, write=editing("Flywheel", old, new)).left_out
    assert f"## Faults\n\n{FAULT}[^" in vault.page("Flywheel")


def test_a_pronoun_does_not_come_back_under_another_passage(vault, model):
    def markdown(task_input):
        key = re.search(r"\[@(\w+):4\]", str(task_input["pages"]))[1]
        return f"# Flywheel\n\nThe flywheel gives power. [@{key}:3] {NEWS} It runs for 99 seconds. [@{key}:3]"

    model.ingest(vault, OFFER, write=replying(markdown))
    assert "The margin was small.[^" in vault.page("Flywheel")
    assert LEAD not in vault.page("Flywheel")


def test_a_reply_touches_only_offered_and_new_pages(vault, model):
    note = source("Note", "The battery is blue.")
    pages = "# Flywheel\n\nIt is blue. [@{blue}]\n\n# Colours\n\nOne store is blue. [@{blue}]"
    before = vault.page("Flywheel")
    run = model.ingest(vault, note, write=replying(pages))
    assert "was not offered" in run.left_out["Flywheel"]
    assert vault.page("Flywheel") == before
    assert vault.titles("theme") == {"Colours"}
    sample_sources.assert_sound(vault)


def test_a_new_page_takes_in_later_sources(vault, model):
    page = "# Waiting for spare parts\n\nSpares set the pace. [~{Spare modules}]\n\n# Whales\n\nThey sing."
    model.ingest(vault, OFFER, write=replying(page))
    assert vault.titles("theme") == {"Waiting for spare parts"}
    model.ingest(vault, source("Shed", "A spare rotor lies in the harbour shed."))
    page = vault.page("Waiting for spare parts")
    assert "Spares set the pace.[^" in page
    assert "harbour shed.[^" in page
    sample_sources.assert_sound(vault)


def test_a_writer_splits_a_page_by_moving_a_section(vault, model):
    run = model.ingest(vault, OFFER, write=moving_spares("Spare parts"))
    assert run.judged == ["Bearing — Wait: 47 days"]
    assert headings(vault) == ["Faults"]
    assert WAIT in vault.page("Spare parts")
    assert "Spare parts]]" in vault.page("Flywheel")
    assert "47 days" not in vault.read("wiki/log.md")


def test_a_section_stays_where_it_was_if_the_judge_refuses_its_new_page(vault, model):
    model.ingest(vault, OFFER, write=moving_spares("Scandals"), check=scripted.failing("Scandals"))
    assert vault.titles("theme") == set()
    assert WAIT in body(vault, "Flywheel")


def test_a_section_stays_where_it_was_if_the_check_of_its_new_page_fails(vault, model):
    model.ingest(vault, OFFER, write=moving_spares("Spare parts"), check=Stopped("refusal"), status=None)
    assert vault.titles("theme") == set()
    assert WAIT in body(vault, "Flywheel")


def test_a_page_that_its_writer_leaves_too_long_is_split_between_sections(new_vault, model):
    vault = new_vault("--no-git")
    topics = ["wind", "load", "frost", "salt", "tide", "fog"]
    lines = []
    for topic in topics:
        lines += [f"The log notes {topic} case {number}." for number in range(10)]
    text = "\n\n".join(lines)

    def write(task_input):
        blocks = ["# Reserve"]
        for topic in topics:
            blocks.append(f"## On {topic}")
            for citation, words in scripted.sentences(task_input).items():
                if topic in words:
                    blocks.append(f"{words} {'So the reserve was called once more. ' * 6}[@{citation}]")
        return {"markdown": "\n\n".join(blocks)}

    model.ingest(vault, source("Log", text), read=file_under("Reserve"), write=write)
    pages = [data.decode() for path, data in vault.files("wiki").items() if "Reserve" in path]
    assert len(pages) > 1
    for topic in topics:
        (page,) = [page for page in pages if f"## On {topic}\n" in page]
        assert all(f"{topic} case {number}. So" in page for number in range(10))
        assert len(page.split("\n[^")[0].split()) < 1_600
    sample_sources.assert_sound(vault)

    run = model.ingest(vault, source("More", "The log notes hail."), read=file_under("Reserve"))
    assert "new page" in run.offered("Reserve")["too_long"]


def test_when_a_passage_is_withdrawn_its_other_quotes_stand_in_until_the_page_is_written(vault, model):
    def markdown(task_input):
        key = re.search(r"\[@(\w+):4\]", str(task_input["pages"]))[1]
        margin = scripted.cite(task_input, "margin")
        return f"# Flywheel\n\n## Faults\n\nRust ate the margin. [~{key}:4, {margin}]\n\n## Margin\n\n{NEWS}"

    model.ingest(vault, OFFER, write=replying(markdown))
    vault("remove", "Battery offer.md")
    assert headings(vault) == ["Faults", "Spares"]
    assert "Rust ate" not in vault.page("Flywheel")
    assert "## Faults\n\n> “The flywheel failed because salt air corroded a bearing.”" in vault.page(
        "Flywheel"
    )
    sample_sources.assert_sound(vault)

    model.run(vault, "refresh")
    assert "> “" not in body(vault, "Flywheel")
    assert "corroded a bearing.[^" in body(vault, "Flywheel")


def test_a_passage_goes_when_the_context_that_it_leaned_on_changes(new_vault, model):
    vault = new_vault("--no-git")
    text = source("Note", "Nordvik sold the flywheel. It cost 500 crowns.")
    passage = "The flywheel that Nordvik sold cost 500 crowns."
    model.ingest(vault, text, write=replying(f"# Flywheel\n\n{passage} [@{{500 crowns}}]"))
    assert passage in vault.page("Flywheel")
    model.ingest(vault, text.replace("Nordvik", "Tessel"), write={"markdown": ""})
    assert "Nordvik" not in vault.page("Flywheel")


def test_an_edit_that_renumbers_a_source_keeps_the_passages_and_their_verdicts(vault, model):
    edited = TRIAL.replace("The flywheel holds", "The flywheel is grey.\n\nThe flywheel holds")
    run = model.ingest(vault, edited, write=editing("Flywheel"))
    assert re.search(rf"{FAULT} \[@\w+:5\]", run.offered("Flywheel")["markdown"])
    assert run.judged == []
    assert all(text in body(vault, "Flywheel") for text in (LEAD, FAULT, WAIT))

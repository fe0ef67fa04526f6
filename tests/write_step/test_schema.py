"""The schema is the user's. The model is scripted."""

import subprocess

import pytest
import yaml

from support import scripted
from support.scripted_sources import OFFER, TRIAL, file_under, ingest, on_page, say, titles


def edit_schema(vault, old, new):
    text = vault.read("AGENTS.md")
    assert old in text
    vault.write("AGENTS.md", text.replace(old, new, 1))


def refresh(vault, **overrides):
    vault("refresh", "--model", "agent", status=None)
    return scripted.answer_all(vault, **{"read": read_with_types} | overrides)


def offered(tasks, title):
    """Return the page as the first `write` task that covers it showed it."""
    pages = []
    for task in tasks:
        if task["kind"] == "write":
            pages += task["input"]["pages"]
    return next(page for page in pages if page["title"] == title)


def read_with_types(task_input):
    reply = file_under("Flywheel", "Battery")(task_input)
    for subject in reply["subjects"]:
        subject["type"] = "entity" if subject["name"] == "Battery" else "concept"
    return reply


@pytest.mark.parametrize("preset", ["research", "engineering", "team", "personal"])
def test_each_preset_works_and_differs(new_vault, vault, preset):
    preset_vault = new_vault("--no-git", "--preset", preset)
    preset_vault.add("trial.md", TRIAL)
    assert preset_vault("lint", "--ignore", "single-source")["findings"] == []
    assert preset_vault.read("AGENTS.md") != vault.read("AGENTS.md")


def test_refresh_redoes_only_what_an_edit_touches(vault):
    ingest(
        vault,
        TRIAL,
        OFFER,
        read=read_with_types,
        write=scripted.writing({"Overview": "Stores differ. [~{45 seconds}]"}),
    )
    assert refresh(vault) == []

    edit_schema(vault, "product or tool.", "product or tool.\n\n- Fields: duration")
    field = on_page(
        "Battery", lambda task_input: [say(task_input, "- **duration:** 30 minutes", "30 minutes")]
    )
    tasks = refresh(vault, write=field)
    assert {task["kind"] for task in tasks} == {"write", "check"}
    assert offered(tasks, "Battery")["fields"] == ["duration"]
    assert set(titles(tasks)) <= {"Battery", "Overview"}
    assert "\nduration: 30 minutes\n" in vault.page("Battery")


def test_a_types_sections_reach_the_writer_and_need_no_judge(vault):
    edit_schema(vault, "product or tool.", "product or tool.\n\n- Sections: Duty, Upkeep")
    write = on_page(
        "Battery", lambda task_input: ["## Duty", say(task_input, "It lasts 30 minutes.", "30 minutes")]
    )
    tasks = ingest(vault, OFFER, read=read_with_types, write=write)
    assert offered(tasks, "Battery")["sections"] == ["Duty", "Upkeep"]
    assert [statement["text"] for statement in tasks[-1]["input"]["statements"]] == ["It lasts 30 minutes."]
    assert "## Duty\n" in vault.page("Battery")
    assert "Upkeep" not in vault.page("Battery")


@pytest.mark.parametrize(
    ("listed", "kept"), [("", ["grid-events", "rotors"]), ("\n- rotors\n- cells", ["rotors"])]
)
def test_a_writer_tags_a_page_from_the_schemas_list_if_there_is_one(vault, listed, kept):
    edit_schema(vault, "## Tags\n", f"## Tags\n{listed}\n")
    ingest(
        vault,
        TRIAL,
        write=scripted.writing({}, tags=[{"page": "Flywheel", "tags": ["Grid Events", "rotors"]}]),
    )
    assert yaml.safe_load(vault.page("Flywheel").split("---\n")[1])["tags"] == kept


def test_the_schema_can_forbid_background(vault):
    edit_schema(vault, "## Tags\n", "## Background\n\nforbidden\n\n## Tags\n")
    tasks = ingest(
        vault, TRIAL, write=on_page("Flywheel", lambda _: "A bearing lets a shaft turn. [background]")
    )
    first_write, repair = (task for task in tasks if task["kind"] == "write")
    assert "does not allow [background]" in first_write["instructions"]
    assert "does not allow [background]" in repair["input"]["problems"][0]["reason"]
    assert "shaft" not in vault.page("Flywheel")


def test_a_change_of_language_does_nothing_until_refresh(vault):
    ingest(vault, TRIAL, read=read_with_types)
    edit_schema(vault, "\nauto\n", "\nDeutsch\n")
    assert vault.add("Flywheel trial.md", TRIAL, "--model", "agent")["sources"][0]["state"] == "unchanged"

    german = "Das Schwungrad hält 45 Sekunden lang die volle Leistung."
    tasks = refresh(
        vault, write=on_page("Flywheel", lambda task_input: [say(task_input, german, "45 seconds")])
    )
    assert {offered(tasks, title)["language"] for title in titles(tasks)} == {"German"}
    page = vault.page("Flywheel")
    assert german in page
    assert "## Quellen" in page
    assert "“The flywheel holds full power for 45 seconds.”" in page


def test_refresh_upgrades_a_wiki_begun_with_builtin_and_builtin_never_undoes_it(vault):
    vault.add("trial.md", TRIAL)
    assert {"read", "write"} <= {task["kind"] for task in refresh(vault)}
    assert "45 seconds.[^" in vault.page("Flywheel")
    before = vault.files()
    vault("refresh")
    assert vault.files() == before


def test_a_type_has_its_folder_and_can_leave_sections_out(vault):
    edit_schema(
        vault, "### entity", "### machine\n\nA device.\n\n- Folder: kit\n- Leave out: quotes\n\n### entity"
    )

    def read(task_input):
        return {
            "subjects": [{"name": "Flywheel", "type": "machine"}],
            "claims": file_under("Flywheel")(task_input)["claims"],
        }

    ingest(vault, TRIAL, read=read, write={"markdown": ""})
    assert "From the sources" not in vault.read("wiki/kit/Flywheel.md")


def test_free_text_reaches_the_model_wherever_it_stands(vault):
    vault.write(
        "AGENTS.md", "Be brief.\n\n" + vault.read("AGENTS.md") + "Use metric.\n\n## Taste\n\nNo puns.\n"
    )
    for task in ingest(vault, TRIAL):
        if task["kind"] in ("read", "write"):
            assert "Be brief. Use metric. Taste: No puns." in task["instructions"]
            assert "tasks submit" not in task["instructions"]


@pytest.mark.parametrize("folder", ["grid", "./grid/**"])
def test_a_sub_schema_applies_to_its_folder(vault, folder):
    (vault.root / "schemas").mkdir()
    vault.write("schemas/grid.md", f"## Applies to\n\n- {folder}\n\n## Purpose\n\nKeep the lights on.\n")
    tasks = scripted.ingest(
        vault, vault.source("grid/trial.md", TRIAL), vault.source("other/offer.md", OFFER)
    )
    reads = {
        task["input"]["source"]["title"]: task["instructions"] for task in tasks if task["kind"] == "read"
    }
    assert "Keep the lights on." in reads["Flywheel trial"]
    assert "Keep the lights on." not in reads["Battery offer"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\nauto\n", "\nElvish runes\n", "no language"),
        ("product or tool.", "product or tool.\n- Feilds: a", "Did you mean 'fields'"),
        ("product or tool.", "product or tool.\n- Folder: ../out", "cannot be the folder"),
        ("### entity", "### source", "citewiki's own"),
    ],
)
def test_a_broken_schema_gets_file_line_and_cause(vault, old, new, cause):
    edit_schema(vault, old, new)
    line = vault.read("AGENTS.md").split("\n").index(new.strip().split("\n")[-1]) + 1
    message = vault.add("trial.md", TRIAL, status=2)["error"]["message"]
    assert message.startswith(f"AGENTS.md, line {line}: ")
    assert cause in message


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_suggestion_is_a_diff_that_applies(vault, line_end):
    ingest(vault, TRIAL, OFFER)
    (vault.root / "AGENTS.md").write_bytes(vault.read("AGENTS.md").strip().replace("\n", line_end).encode())
    before = vault.read("AGENTS.md")
    diff = vault("schema", "suggest")["diff"]
    assert vault.read("AGENTS.md") == before
    subprocess.run(["git", "apply", "--ignore-whitespace"], input=diff.encode(), cwd=vault.root, check=True)
    assert "Its main subjects are Flywheel" in vault.read("AGENTS.md")
    assert vault("schema", "suggest")["diff"] == ""

"""`correct`."""

import json
import re
import shutil

import pytest

from citewiki import CitewikiError, Wiki
from support import scripted
from support.empty_vaults import init_vault
from support.subjects import revoke

FALCON = "# Falcon\n\nFalcon is a rocket engine. Falcon burns methane in tests. Falcon leaks.\n"
WRONG = "Falcon burns methane."
RIGHT = "In tests, Falcon burns methane."
INSTRUCTION = "It burns methane only in tests. And leave the leak out."


def write_carelessly(task_input):
    return {"markdown": scripted.write(task_input)["markdown"].replace(" in tests", "")}


def write_corrected(task_input):
    """Keep the definition, drop the leak, and add a true and a false passage."""
    if "problems" in task_input:
        return {"markdown": ""}
    definition, methane = (scripted.cite(task_input, words) for words in ("rocket engine", "methane"))
    passages = [
        f"Falcon is a rocket engine. [@{definition}]",
        f"{RIGHT} [@{methane}]",
        f"Falcon burns 900 kg of methane. [@{methane}]",
    ]
    return {"markdown": "\n\n".join(["# Falcon", *passages])}


def write_stubbornly(task_input):
    """Replace the page, and bring back what the correction removed, in the same words and in others."""
    if "problems" in task_input:
        return {"markdown": ""}
    (page,) = (page for page in task_input["pages"] if page["title"] == "Falcon")
    key = re.search(r"\[@(\w+):", page["markdown"])[1]
    passages = [
        f"{WRONG} [@{key}:2]",
        f"So {WRONG} [@{key}:1-2]",
        f"Falcon leaks. [@{key}:3]",
        f"Falcon flew in May. [@{scripted.cite(task_input, 'flew in May')}]",
    ]
    return {"markdown": "\n\n".join(["# Falcon [replace]", *passages])}


@pytest.fixture
def vault(built_once):
    return built_once(build_wrong_page)


def build_wrong_page(root):
    vault = init_vault(root, "--no-git")
    scripted.ingest(vault, vault.source("falcon.md", FALCON), write=write_carelessly)
    assert f"{WRONG}[^" in vault.page("Falcon")
    return vault


def correct(vault, *options, status=0):
    return vault("correct", "Falcon", INSTRUCTION, "--model", "agent", *options, status=status)


def assert_corrected(vault):
    page = vault.page("Falcon")
    assert RIGHT in page
    for text in (f"{WRONG}[^", "leaks", "900"):
        assert text not in page.replace(RIGHT, "")


def test_a_dry_run_shows_the_diff_that_a_later_run_applies(vault):
    files = vault.files()
    correct(vault, "--dry-run", status=3)
    (page,) = scripted.answer_all(vault, write=write_corrected)[0]["input"]["pages"]
    assert page["correction"] == INSTRUCTION
    preview = correct(vault, "--dry-run")
    assert {f"- {WRONG}", "- Falcon leaks.", f"+ {RIGHT}"} < set(preview["diff"].splitlines())
    assert [passage["text"] for passage in preview["left_out"]] == ["Falcon burns 900 kg of methane."]
    assert vault.files() == files

    applied = correct(vault)
    assert (applied["applied"], applied["diff"]) == (True, preview["diff"])
    assert_corrected(vault)
    assert INSTRUCTION in vault.read("wiki/log.md")


def test_later_writers_cannot_undo_a_correction_but_a_person_can(vault):
    correct(vault, status=3)
    scripted.answer_all(vault, write=write_corrected)

    tasks = scripted.ingest(vault, vault.source("more.md", "Falcon flew in May."), write=write_stubbornly)
    offered_pages = []
    for task in tasks:
        offered_pages += task["input"].get("pages", ())
    assert any(page.get("corrections") == [INSTRUCTION] for page in offered_pages)
    assert_corrected(vault)
    assert re.search(r"flew in .*May\W+\[\^", vault.page("Falcon"))
    shutil.rmtree(vault.root / ".citewiki")
    vault("refresh", "--model", scripted.model())
    vault("rebuild")
    assert_corrected(vault)

    revoke(vault, {"decision": vault("decisions")["decisions"][0]})
    assert RIGHT not in vault.page("Falcon")
    assert "Falcon leaks.[^" in vault.page("Falcon")


def test_only_the_diff_that_was_approved_is_applied(vault, tmp_path):
    def prepare_reply():
        """A retraction numbers its source's sentences anew, so a reply fits one state of the source."""
        correct(vault, "--dry-run", status=3)
        reply = write_corrected(vault("tasks", "next")["task"]["input"])
        vault("tasks", "cancel")
        (tmp_path / "replies").write_text(json.dumps({"write": reply}))

    def change_page_and_approve(_proposed):
        wiki.retract("Falcon leaks")
        prepare_reply()
        return True

    prepare_reply()
    wiki = Wiki(vault.root, model=scripted.model(replies=tmp_path / "replies"))

    files = vault.files()
    assert not wiki.correct("Falcon", INSTRUCTION, approve=lambda _: False).applied
    assert vault.files() == files
    with pytest.raises(CitewikiError, match="has changed since you saw the diff"):
        wiki.correct("Falcon", INSTRUCTION, approve=change_page_and_approve)
    assert wiki.correct("Falcon", INSTRUCTION, approve=lambda proposed: RIGHT in proposed.diff).applied
    assert_corrected(vault)

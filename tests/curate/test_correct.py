"""`correct`."""

import json
import re
import shutil

import pytest

from citewiki import CitewikiError, Wiki
from support import scripted
from support.subjects import revoke

FALCON = "# Falcon\n\nFalcon is a rocket engine. Falcon burns methane in tests. Falcon leaks.\n"
WRONG, RIGHT = "Falcon burns methane.", "In tests, Falcon burns methane."
INSTRUCTION = "It burns methane only in tests. And leave the leak out."


def careless(given):
    return {"markdown": scripted.write(given)["markdown"].replace(" in tests", "")}


def corrected(given):
    """It keeps the definition, drops the leak, and adds a true and a false passage."""
    if "problems" in given:
        return {"markdown": ""}
    definition, methane = (scripted.cite(given, words) for words in ("rocket engine", "methane"))
    passages = [
        f"Falcon is a rocket engine. [@{definition}]",
        f"{RIGHT} [@{methane}]",
        f"Falcon burns 900 kg of methane. [@{methane}]",
    ]
    return {"markdown": "\n\n".join(["# Falcon", *passages])}


def stubborn(given):
    """It replaces the page, and brings back what was struck, in the same words and in others."""
    if "problems" in given:
        return {"markdown": ""}
    (page,) = (page for page in given["pages"] if page["title"] == "Falcon")
    key = re.search(r"\[@(\w+):", page["markdown"])[1]
    passages = [
        f"{WRONG} [@{key}:2]",
        f"So {WRONG} [@{key}:1-2]",
        f"Falcon leaks. [@{key}:3]",
        f"Falcon flew in May. [@{scripted.cite(given, 'flew in May')}]",
    ]
    return {"markdown": "\n\n".join(["# Falcon [replace]", *passages])}


@pytest.fixture
def written(vault):
    scripted.ingest(vault, vault.source("falcon.md", FALCON), write=careless)
    assert f"{WRONG}[^" in vault.page("Falcon")
    return vault


def correct(vault, *options, status=0):
    return vault("correct", "Falcon", INSTRUCTION, "--model", "agent", *options, status=status)


def is_corrected(vault):
    page = vault.page("Falcon")
    return RIGHT in page and not any(
        text in page.replace(RIGHT, "") for text in (f"{WRONG}[^", "leaks", "900")
    )


def test_a_dry_run_shows_the_diff_that_a_later_run_applies(written):
    files = written.files()
    correct(written, "--dry-run", status=3)
    (page,) = scripted.answer_all(written, write=corrected)[0]["input"]["pages"]
    assert page["correction"] == INSTRUCTION
    shown = correct(written, "--dry-run")
    assert {f"- {WRONG}", "- Falcon leaks.", f"+ {RIGHT}"} < set(shown["diff"].splitlines())
    assert [own["text"] for own in shown["left_out"]] == ["Falcon burns 900 kg of methane."]
    assert written.files() == files

    applied = correct(written)
    assert (applied["applied"], applied["diff"]) == (True, shown["diff"])
    assert is_corrected(written)
    assert INSTRUCTION in written.read("wiki/log.md")


def test_later_writers_cannot_undo_a_correction_but_a_person_can(written, tmp_path):
    correct(written, status=3)
    scripted.answer_all(written, write=corrected)

    tasks = scripted.ingest(written, written.source("more.md", "Falcon flew in May."), write=stubborn)
    offered = [page for task in tasks for page in task["input"].get("pages", ())]
    assert any(page.get("corrections") == [INSTRUCTION] for page in offered)
    assert is_corrected(written)
    assert re.search(r"flew in .*May\W+\[\^", written.page("Falcon"))
    shutil.rmtree(written.root / ".citewiki")
    written("refresh", "--model", scripted.model())
    written("rebuild")
    assert is_corrected(written)

    revoke(written, {"decision": written("decisions")["decisions"][0]})
    assert RIGHT not in written.page("Falcon")
    assert "Falcon leaks.[^" in written.page("Falcon")


def test_only_the_diff_that_was_approved_is_applied(written, tmp_path):
    def prepare_reply():
        """A retraction numbers its source's sentences anew, so a reply fits one state of the source."""
        correct(written, "--dry-run", status=3)
        reply = corrected(written("tasks", "next")["task"]["input"])
        written("tasks", "cancel")
        (tmp_path / "replies").write_text(json.dumps({"write": reply}))

    def overtake(_proposed):
        wiki.retract("Falcon leaks")
        prepare_reply()
        return True

    prepare_reply()
    wiki = Wiki(written.root, model=scripted.model(replies=tmp_path / "replies"))

    files = written.files()
    assert not wiki.correct("Falcon", INSTRUCTION, approve=lambda _: False).applied
    assert written.files() == files
    with pytest.raises(CitewikiError, match="has changed since you saw the diff"):
        wiki.correct("Falcon", INSTRUCTION, approve=overtake)
    assert wiki.correct("Falcon", INSTRUCTION, approve=lambda proposed: RIGHT in proposed.diff).applied
    assert is_corrected(written)

"""Rules, a judge, one repair, and a report. The model is scripted."""

import json

from support import scripted
from support.island import OFFER, TRIAL, body, claim, file_under, ingest, on_page, say

TRUE = "The flywheel gives full power for 45 seconds."


def test_inventions_stay_out_and_the_true_statements_of_the_same_reply_get_in(vault):
    def write(given):
        return [
            say(given, TRUE, "45 seconds"),
            say(given, "The flywheel gives full power for 90 seconds.", "45 seconds"),
            say(given, "The flywheel was built by Acme Rotors.", "45 seconds"),
            say(given, "Salt air corroded a bearing.", "salt air", section="The storm of 1987"),
            say(given, "It must have had 90 bearings.", "salt air", kind="inference"),
            {"text": "The flywheel is heavy.", "claims": ["nosuchclaim"]},
            {"text": "The flywheel is round.", "claims": []},
        ]

    ingest(vault, TRIAL, write=on_page("Flywheel", write))
    page = vault.page("Flywheel")
    assert TRUE in page
    assert not [
        word
        for word in ("90", "Acme", "1987", "heavy", "round")
        if word in page.split("\n[^")[0].split("---")[2]
    ]
    assert "## Details\n\nSalt air corroded a bearing." in page


def test_what_the_judge_rejects_is_repaired_once_in_its_place(vault):
    def write(given):
        if "rejected" in given:
            (rejected,) = given["rejected"]
            assert rejected["reason"] == "it was the air"
            return {"statements": [say(given, "Salt air corroded a bearing.", "salt air")]}
        wrong = "Salt water corroded a bearing."
        return on_page("Flywheel", lambda own: [say(own, wrong, "salt air", section="Faults")])(given)

    def check(given):
        verdicts = [(own["id"], "water" not in own["text"]) for own in given["statements"]]
        return {
            "verdicts": [{"id": own, "supported": ok, "reason": "it was the air"} for own, ok in verdicts]
        }

    ingest(vault, TRIAL, write=write, check=check)
    assert "## Faults\n\nSalt air corroded a bearing." in vault.page("Flywheel")
    assert "water" not in vault.page("Flywheel")


def test_a_repair_may_just_cite_the_claim_that_was_missing(vault):
    text = "A bearing corroded, and its spare took 47 days."

    def write(given):
        cited = ("salt air", "47 days") if "rejected" in given else ("45 seconds",)
        return {"statements": [say(given, text, *cited)] if given["page"]["title"] == "Flywheel" else []}

    ingest(vault, TRIAL, write=write)
    assert text in vault.page("Flywheel")


def test_a_failed_repair_is_reported_and_not_tried_again(vault):
    def write(given):
        number = 99 if "rejected" in given else 90
        is_meant = given["page"]["title"] == "Flywheel"
        return {
            "statements": [say(given, f"It holds for {number} seconds.", "45 seconds")] if is_meant else []
        }

    vault("ingest", vault.source("trial.md", TRIAL), "--model", "agent", status=3)
    repairs = 0
    while task := (result := vault("tasks", "next"))["task"]:
        repairs += "rejected" in task["input"]
        reply = scripted.reply(task, read=file_under("Flywheel"), write=write)
        vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(reply))
    (left_out,) = result["left_out"]
    assert repairs == 1
    assert (left_out["page"], left_out["text"]) == ("wiki/concepts/Flywheel.md", "It holds for 99 seconds.")
    assert "99" in left_out["reason"]


def test_a_superseded_source_is_named_once_in_a_paragraph(vault):
    def write(given):
        return [
            say(given, "The flywheel holds full power for 45 seconds.", "45 seconds", section="Bare"),
            say(given, "Flywheel trial reports a corroded bearing.", "salt air", section="Named", group="a"),
            say(given, "A spare bearing takes 47 days to arrive.", "47 days", section="Named", group="a"),
        ]

    ingest(vault, TRIAL.replace("date:", "status: Superseded\ndate:"), write=on_page("Flywheel", write))
    assert "## Bare" not in vault.page("Flywheel")
    assert "A spare bearing takes 47 days" in body(vault, "Flywheel")


def test_a_statement_is_dated_when_its_source_is_superseded_later(vault):
    ingest(vault, TRIAL, write=on_page("Flywheel", lambda given: [say(given, TRUE, "45 seconds")]))
    vault.add(
        "new.md", "---\ntitle: Second trial\nreplaces: Flywheel trial\n---\n\nA rotor was tested again.\n"
    )
    assert "— *Flywheel trial (2021, Superseded by Second trial)*" in body(vault, "Flywheel")


def test_a_statement_goes_when_the_context_that_it_leaned_on_changes(vault):
    text = "---\ntitle: Note\n---\n\nNordvik sold the flywheel. It cost 500 crowns.\n"
    statement = "The flywheel that Nordvik sold cost 500 crowns."
    ingest(vault, text, write=on_page("Flywheel", lambda given: [say(given, statement, "500 crowns")]))
    assert statement in vault.page("Flywheel")
    ingest(vault, text.replace("Nordvik", "Tessel"), write={"statements": []})
    assert "Nordvik" not in vault.page("Flywheel")


def test_an_edited_quote_keeps_a_live_link_when_its_block_changes(vault):
    vault.add("trial.md", TRIAL)
    path = vault("pages", "--type", "source")["pages"][0]["path"]
    vault.write(path, vault.read(path).replace("]] (2021)", "]] (2021), checked on site"))
    vault.add("trial.md", TRIAL.replace("47 days", "48 days"))
    assert "checked on site" in vault.read(path)
    assert vault("lint", "--ignore", "single-source")["findings"] == []


def test_a_writer_sees_claims_in_reading_order(vault):
    task = next(own for own in ingest(vault, TRIAL, read=file_under("Flywheel")) if own["kind"] == "write")
    assert " ".join(own["quote"] for own in task["input"]["claims"]) in " ".join(TRIAL.split())


def test_a_writer_may_ask_once_for_more(vault):
    ingest(vault, OFFER, read=file_under("Battery"))

    def write(given):
        if "more" not in given:
            assert not [own for own in given["claims"] if "Spare modules" in own["quote"]]
            return {"statements": [], "more": {"search": ["spare modules island"]}}
        cited = [claim(given, "47 days"), claim(given, "Spare modules")]
        statement = {"text": "Spares are now at hand.", "claims": cited, "kind": "inference"}
        return {"statements": [statement], "more": {"search": ["again"]}}

    ingest(vault, TRIAL, read=file_under("Flywheel"), write=on_page("Flywheel", write))
    assert "Spares are now at hand." in vault.page("Flywheel")


def test_builtin_keeps_a_models_statements_and_marks_the_page_stale(vault):
    ingest(vault, TRIAL, write=on_page("Flywheel", lambda given: [say(given, TRUE, "45 seconds")]))
    vault.add("note.md", "# Flywheel\n\nThe flywheel is a rotor that weighs four tonnes.\n")
    page = vault.page("Flywheel")
    assert TRUE in page
    assert "Stale" in page
    assert "weighs four tonnes" in page

"""Rules, a judge, one repair, and a report. The model is scripted."""

import json

import pytest

from support import scripted
from support.provider_server import Stopped
from support.scripted_provider import replying, source
from support.scripted_sources import TRIAL, body, file_under

TRUE = "The flywheel gives full power for 45 seconds."
DOUBTED = "The flywheel was built by Acme Rotors."
NO_DOUBT_CLEARED = {"unsupported": []}


def flywheel_page(*blocks):
    return "\n\n".join(["# Flywheel", *blocks])


def test_rules_refuse_only_what_is_certain_and_the_rest_of_the_reply_is_kept(vault, model):
    markdown = flywheel_page(
        f"{TRUE} [@{{45 seconds}}]",
        "The flywheel gives full power for 90 seconds. [@{45 seconds}]",
        "The flywheel is heavy. [@nosuch_key:1]",
        "The flywheel is tall. [@somewhere]",
        "The flywheel is round.",
        "A lull of 60 seconds outlasts the flywheel. [~{45 seconds}]",
    )
    run = model.ingest(vault, TRIAL, write=replying(markdown))
    assert run.judged == [TRUE, "A lull of 60 seconds outlasts the flywheel."]
    reasons = list(run.left_out.values())
    for reason, words in zip(reasons, ("90", "nosuch_key", "is no citation", "has no citation"), strict=True):
        assert words in reason
    assert all(f"{text}[^" in vault.page("Flywheel") for text in run.judged)
    assert not [text for text in run.left_out if text in vault.page("Flywheel")]


def test_a_sentence_that_does_not_exist_is_refused(vault, model):
    markdown = replying(lambda task_input: flywheel_page(f"{TRUE} [@{task_input['sources'][0]['key']}:5-6]"))
    assert "from 1 to 5" in model.ingest(vault, TRIAL, write=markdown).left_out[TRUE]


@pytest.mark.parametrize(
    "text",
    [
        DOUBTED,
        "The flywheel holds full power for 45 turns.",
        "The flywheel does not hold full power for 45 seconds.",
        "The flywheel holds “the whole of its power” for 45 seconds.",
        "The flywheel holds `max_power` for 45 seconds.",
    ],
    ids=["name", "unit", "negation", "quotation", "code"],
)
@pytest.mark.parametrize("cleared", [["s2"], ["s1"]])
def test_a_doubted_passage_is_kept_only_if_the_judge_clears_it_by_its_id(vault, model, text, cleared):
    write = replying(flywheel_page(f"{TRUE} [@{{45 seconds}}]", f"{text} [@{{45 seconds}}]"))
    run = model.ingest(vault, TRIAL, write=write, check={"unsupported": [], "cleared": cleared})
    assert ["doubt" in statement for statement in run.statements] == [False, True]
    assert (text in vault.page("Flywheel")) == (cleared == ["s2"])
    assert TRUE in vault.page("Flywheel")


def test_what_the_judge_rejects_is_repaired_once_in_its_place(vault, model):
    write = replying(
        flywheel_page(
            "## Faults",
            "- Salt water corroded a bearing. [@{salt air}]\n- A spare took 47 days. [@{47 days}]",
        ),
        repair=flywheel_page("Salt air corroded a bearing. [@{salt air}]"),
    )
    run = model.ingest(vault, TRIAL, write=write, check=scripted.failing("water", "it was the air"))
    (repair,) = run.repairs
    assert [problem["reason"] for problem in repair["problems"]] == ["it was the air"]
    assert "A spare took" not in json.dumps(repair)
    assert [statement["text"] for statement in run.inputs("check")[1]["statements"]] == [
        "Salt air corroded a bearing."
    ]
    assert "## Faults\n\n- Salt air corroded a bearing.[^" in vault.page("Flywheel")
    assert "water" not in vault.page("Flywheel")
    assert run.left_out == {}


def test_a_repair_may_just_cite_the_sentence_that_was_missing(vault, model):
    text = "A bearing corroded, and its spare took 47 days."
    write = replying(
        flywheel_page(text + " [@{45 seconds}]"), repair=flywheel_page(text + " [@{salt air}, {47 days}]")
    )
    assert model.ingest(vault, TRIAL, write=write).left_out == {}
    assert text in vault.page("Flywheel")


def test_a_repair_that_only_changes_its_mark_is_judged_anew(vault, model):
    def check(task_input):
        facts = [statement["id"] for statement in task_input["statements"] if "kind" not in statement]
        return {"unsupported": [{"id": key, "reason": "no source says so"} for key in facts]}

    write = replying(
        flywheel_page("Keep a spare. [@{47 days}]"), repair=flywheel_page("Keep a spare. [~{47 days}]")
    )
    assert model.ingest(vault, TRIAL, write=write, check=check).left_out == {}
    assert "Keep a spare.[^~" in vault.page("Flywheel")


def test_a_failed_repair_is_reported_with_its_new_reason_and_not_tried_again(vault, model):
    write = replying(
        flywheel_page("It holds for 90 seconds. [@{45 seconds}]"),
        repair=flywheel_page("It holds for ever. [@{45 seconds}]"),
    )
    run = model.ingest(vault, TRIAL, write=write, check=scripted.failing("for ever", "it stops"))
    assert len(run.repairs) == 1
    assert run.result["left_out"] == [
        {"page": "wiki/concepts/Flywheel.md", "text": "It holds for ever.", "reason": "it stops"}
    ]


def test_no_repaired_passage_is_reported_with_its_old_reason(vault, model):
    write = replying(
        flywheel_page(
            "The spare bearing took 90 days. [@{47 days}]", "Delivery needs 99 weeks. [@{45 seconds}]"
        ),
        repair=flywheel_page(
            "The spare bearing took 47 days. [@{47 days}]", "The spare bearing took long. [@{47 days}]"
        ),
    )
    assert model.ingest(vault, TRIAL, write=write).left_out == {}
    assert body(vault, "Flywheel").count("The spare bearing took") == 2


def test_what_refers_to_a_failed_passage_goes_with_it(vault, model):
    markdown = flywheel_page(
        "The spare came in 90 days. [@{47 days}] It was slow. [~{47 days}]", f"{TRUE} [@{{45}}]"
    )
    run = model.ingest(vault, TRIAL, write=replying(markdown))
    assert "refers to" in run.left_out["It was slow."]
    assert TRUE in vault.page("Flywheel")


def test_a_judge_reads_headings_and_an_invented_one_is_repaired(vault, model):
    passage = "Salt air corroded a bearing. [@{salt air}]"
    write = replying(
        flywheel_page("## The storm of 1987", passage), repair=flywheel_page("## Faults", passage)
    )
    run = model.ingest(vault, TRIAL, write=write, check=NO_DOUBT_CLEARED)
    assert "1987" in run.repairs[0]["problems"][0]["reason"]
    assert "## Faults\n\nSalt air corroded a bearing.[^" in vault.page("Flywheel")
    assert "1987" not in vault.page("Flywheel")


@pytest.mark.parametrize(
    "header", ["Sabotaged | Wait | Cost", "Part | Sabotaged | Cost", "Part | Wait | Sabotaged"]
)
def test_a_judge_reads_each_cell_of_a_tables_header(vault, model, header):
    table = f"| {header} |\n|---|---|---|\n| Bearing | 47 days [@{{47 days}}] | |"
    model.ingest(vault, TRIAL, write=replying(flywheel_page(table)), check=scripted.failing("Sabotaged"))
    assert "Sabotaged" not in vault.page("Flywheel")


def test_code_is_judged_with_the_passage_that_introduces_it(vault, model):
    markdown = flywheel_page(
        "Wait it out: [~{45 seconds}]", "```python\nsabotage()\n```", f"{TRUE} [@{{45}}]"
    )
    run = model.ingest(vault, TRIAL, write=replying(markdown), check=scripted.failing("sabotage"))
    assert list(run.left_out) == ["Wait it out:"]
    assert "sabotage" not in vault.page("Flywheel")


def test_background_is_judged_and_shown_as_uncited(vault, model):
    run = model.ingest(
        vault, TRIAL, write=replying(flywheel_page("A bearing lets a shaft turn. [background]"))
    )
    assert [statement["kind"] for statement in run.statements] == ["background"]
    assert "A bearing lets a shaft turn.[^background]" in vault.page("Flywheel")
    assert "[^background]: *Background: common knowledge" in vault.page("Flywheel")
    assert vault("verify")["ok"]


def test_with_rules_for_a_judge_any_doubt_refuses_and_refresh_has_the_page_judged(vault, model):
    vault("config", "model.check", "builtin")
    vault("config", "model.write", "agent")
    vault("config", "model.read", "agent")
    markdown = flywheel_page(
        f"{TRUE} [@{{45 seconds}}]",
        "The flywheel failed because of a bearing. [@{salt air}]",
        f"{DOUBTED} [@{{45 seconds}}]",
        "A bearing lets a shaft turn. [background]",
    )
    vault.add("trial.md", TRIAL, status=3)
    tasks = scripted.answer_all(vault, read=file_under("Flywheel"), write=replying(markdown))
    assert "check" not in {task["kind"] for task in tasks}
    article = body(vault, "Flywheel")
    assert TRUE in article
    assert "No judge has read" in article
    assert "Acme" not in article
    assert "shaft" not in article

    vault("config", "model.check", "agent")
    vault("refresh", status=3)
    scripted.answer_all(vault, write={"markdown": ""}, check=scripted.failing("because of"))
    article = body(vault, "Flywheel")
    assert TRUE in article
    assert "No judge has read" not in article
    assert "because of" not in article


@pytest.mark.parametrize("reply", [Stopped("refusal"), {}, {"unsupported": [{"id": "s9"}]}], ids=repr)
def test_a_check_that_fails_lets_nothing_through(vault, model, reply):
    write = replying(flywheel_page(f"{TRUE} [@{{45 seconds}}]"))
    run = model.ingest(vault, TRIAL, write=write, check=reply, status=None)
    assert [failed["page"] for failed in run.result["failed_pages"]] == ["wiki/concepts/Flywheel.md"]
    assert TRUE not in vault.page("Flywheel")
    assert "holds full power for 45 seconds" in vault.page("Flywheel")


def test_a_check_that_is_skipped_lets_nothing_through(vault):
    vault.add("trial.md", TRIAL, "--model", "agent", status=3)
    while task := vault("tasks", "next")["task"]:
        if task["kind"] == "check":
            vault("tasks", "skip", task["id"])
            continue
        reply = scripted.reply(
            task, read=file_under("Flywheel"), write=replying(flywheel_page(TRUE + " [@{45}]"))
        )
        vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(reply))
    assert TRUE not in vault.page("Flywheel")
    assert "holds full power for 45 seconds" in vault.page("Flywheel")


def test_a_superseded_source_is_named_once_in_a_paragraph(vault, model):
    markdown = flywheel_page(
        "## Bare",
        "The flywheel holds full power for 45 seconds. [@{45 seconds}]",
        "## Named",
        "Flywheel trial reports a corroded bearing. [@{salt air}] "
        "A spare bearing takes 47 days to arrive. [@{47 days}]",
    )
    superseded = TRIAL.replace("date:", "status: Superseded\ndate:")
    model.ingest(vault, superseded, write=replying(markdown), check=NO_DOUBT_CLEARED)
    assert "## Bare" not in vault.page("Flywheel")
    assert "A spare bearing takes 47 days" in body(vault, "Flywheel")


def test_a_source_that_is_superseded_later_is_dated_in_the_footnote_and_not_in_the_prose(vault, model):
    model.ingest(vault, TRIAL, write=replying(flywheel_page(f"{TRUE} [@{{45 seconds}}]")))
    vault.add("new.md", source("Second trial", "A rotor was tested again.", replaces="Flywheel trial"))
    (footnote,) = [line for line in vault.page("Flywheel").splitlines() if line.startswith("[^")]
    assert "Superseded by Second trial" in footnote
    assert "Superseded" not in body(vault, "Flywheel")


def test_an_edited_quote_keeps_a_live_link_when_its_block_changes(vault):
    vault.add("trial.md", TRIAL)
    path = vault("pages", "--type", "source")["pages"][0]["path"]
    vault.write(path, vault.read(path).replace("]] (2021)", "]] (2021), checked on site"))
    vault.add("trial.md", TRIAL.replace("47 days", "48 days"))
    assert "checked on site" in vault.read(path)
    assert vault("lint", "--ignore", "single-source")["findings"] == []

"""What a model is asked, and what becomes of its reply."""

import json

import pytest

from support import scripted

OLD = "The Lumen ferry leaves at 9 o'clock."
NEW = "The Lumen ferry leaves at 11 o'clock."
QUESTION = "When does the Lumen ferry leave?"


def note(text, date="2031-01-01"):
    return f"---\ndate: {date}\n---\n# Lumen ferry\n\n{text}\n"


def start_ingest(vault, *paths):
    """Ingest with a model for `reconcile` alone. A writer would get the pairs that it sees together."""
    vault("config", "model.reconcile", "agent")
    vault("ingest", *paths, status=3)


def ingest(vault, *paths, **replies):
    start_ingest(vault, *paths)
    return scripted.answer_all(vault, **replies)


def reconcile_inputs(tasks):
    return [task["input"] for task in tasks if task["kind"] == "reconcile"]


def share_a_group(task_inputs, *texts):
    for task_input in task_inputs:
        for group in task_input["groups"]:
            group_text = json.dumps(group, ensure_ascii=False)
            if all(text in group_text for text in texts):
                return True
    return False


def conflict_after_verdict(vault, verdict, newer=NEW):
    files = vault.source("a.md", note(OLD)), vault.source("b.md", note(newer, "2032-01-01"))
    ingest(vault, *files, reconcile={"conflicts": [{"group": 1, "question": QUESTION} | verdict]})
    [conflict] = vault("conflicts")["conflicts"]
    return conflict


def test_a_date_alone_replaces_nothing(vault):
    conflict = conflict_after_verdict(vault, {"state": "replaced", "holds": 2, "grounds": "a later date"})
    assert (conflict["state"], conflict["question"]) == ("open", QUESTION)
    assert not any(side["holds"] for side in conflict["sides"])


def test_a_stated_change_replaces(vault):
    verdict = {"state": "replaced", "holds": 2, "grounds": "now leaves"}
    conflict = conflict_after_verdict(vault, verdict, "The Lumen ferry now leaves at 11 o'clock.")
    assert conflict["state"] == "replaced"
    assert [(side["date"], side["holds"]) for side in conflict["sides"]] == [
        ("2031-01-01", False),
        ("2032-01-01", True),
    ]


def test_invented_words_are_left_out(vault):
    conflict = conflict_after_verdict(
        vault, {"question": "Did Captain Okonkwo move it?", "note": "It changed in 1987."}
    )
    assert (conflict["question"], conflict["note"]) == ("Which of these holds?", "")


@pytest.mark.parametrize(
    "verdict",
    [{"group": 9}, {"group": 1, "sides": [1]}, {"group": 1, "holds": 7}, {"group": 1, "answers": [[1, 2]]}],
)
def test_a_reply_must_name_what_was_offered(vault, verdict):
    vault.add("a.md", note(OLD))
    start_ingest(vault, vault.source("b.md", note(NEW)))
    task = vault("tasks", "next")["task"]
    reply = vault.source("reply.json", json.dumps({"conflicts": [verdict]}))
    assert "conflicts[0]" in vault("tasks", "submit", task["id"], reply, status=1)["problems"][0]


def test_a_model_may_ask_once_for_more(vault):
    vault.add("c.md", "# Harbour\n\nThe winter timetable starts in November.\n")
    vault.add("a.md", note(f"{OLD} That holds for weekdays."))
    more = {"more": [{"group": 1, "around": [1], "search": ["winter timetable"]}]}
    first, last = reconcile_inputs(ingest(vault, vault.source("b.md", note(NEW)), reconcile=more))
    assert last["last"]
    assert share_a_group([last], "for weekdays", "starts in November")
    assert not share_a_group([first], "starts in November")


@pytest.mark.parametrize(("reply", "states"), [({}, []), ({"conflicts": [{"group": 1}]}, ["open"])])
def test_a_models_verdict_replaces_a_guess(vault, reply, states):
    vault.add("a.md", note(OLD))
    vault.add("b.md", note(NEW))
    assert vault("conflicts", "--state", "possible")["conflicts"]
    ingest(vault, vault.source("b.md", note(f"{NEW}\n\nTickets are free.")), reconcile=reply)
    assert [conflict["state"] for conflict in vault("conflicts")["conflicts"]] == states


def test_conflicts_on_one_question_join(vault):
    conflict_after_verdict(vault, {})
    third = vault.source("c.md", note("The Lumen ferry leaves at 7 o'clock.", "2033-01-01"))
    reply = {"conflicts": [{"group": 1, "sides": [2, 3], "question": QUESTION}]}
    [task_input] = reconcile_inputs(ingest(vault, third, reconcile=reply))
    assert task_input["groups"][0]["asked"] == QUESTION
    assert [len(conflict["sides"]) for conflict in vault("conflicts")["conflicts"]] == [3]


def test_sources_in_two_languages_are_compared(vault):
    english = "Mara Okonkwo opened the Lumen bridge to traffic on 3 April 2031."
    french = "C'est le 2 avril 2031 que le pont Lumen a été inauguré par Mara Okonkwo."
    vault.add("a.txt", f"The town has waited for years. {english} It is the longest in the region.")
    later = vault.source("b.txt", f"La ville attendait depuis des années. {french}")
    assert share_a_group(reconcile_inputs(ingest(vault, later)), english, french)
    [group] = vault("conflicts", "--candidates")["conflicts"]
    assert (group["state"], {side["quote"] for side in group["sides"]}) == ("candidate", {english, french})


def test_what_the_cap_leaves_is_reported(vault):
    for name, base in (("a.md", 1000), ("b.md", 2000)):
        rows = [f"Valve v{number}a of pump p{number}b opens at {base + number} bar." for number in range(150)]
        vault.source(name, "\n\n".join(rows))
    start_ingest(vault, vault.inbox)
    step = vault("tasks", "next")
    while step["task"]:
        vault("tasks", "skip", step["task"]["id"])
        step = vault("tasks", "next")
    assert any("were not checked for conflicts" in warning for warning in step["warnings"])


@pytest.mark.parametrize(("is_noticed", "states"), [(False, []), (True, ["open"])])
def test_a_pair_that_a_writer_sees_is_the_writers_to_judge(vault, is_noticed, states):
    def write(task_input):
        marks = [scripted.resolved(task_input, f"[@{{{words}}}]") for words in ("at 9", "at 11")]
        noticed = [{"question": QUESTION, "answers": marks, "holds": 2}] if is_noticed and all(marks) else []
        return scripted.write(task_input) | {"conflicts": noticed}

    vault.add("a.md", note(OLD))
    vault.add("b.md", note(NEW))
    assert vault("conflicts", "--state", "possible")["conflicts"]
    tasks = scripted.ingest(vault, vault.source("b.md", note(f"{NEW}\n\nTickets are free.")), write=write)
    assert reconcile_inputs(tasks) == []
    assert [conflict["state"] for conflict in vault("conflicts")["conflicts"]] == states

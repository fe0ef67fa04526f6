"""What a model is asked, and what becomes of its reply."""

import json

import pytest

from support import scripted

OLD, NEW = "The Lumen ferry leaves at 9 o'clock.", "The Lumen ferry leaves at 11 o'clock."
QUESTION = "When does the Lumen ferry leave?"


def note(text, date="2031-01-01"):
    return f"---\ndate: {date}\n---\n# Lumen ferry\n\n{text}\n"


def start(vault, *paths):
    """Ingest with a model for `reconcile` alone. A writer would get the pairs that it sees together."""
    vault("config", "model.reconcile", "agent")
    vault("ingest", *paths, status=3)


def ingest(vault, *paths, **replies):
    start(vault, *paths)
    return scripted.answer_all(vault, **replies)


def asked(tasks):
    return [task["input"] for task in tasks if task["kind"] == "reconcile"]


def together(given, *texts):
    groups = (json.dumps(group, ensure_ascii=False) for own in given for group in own["groups"])
    return any(all(text in group for text in texts) for group in groups)


def judged(vault, verdict, newer=NEW):
    files = vault.source("a.md", note(OLD)), vault.source("b.md", note(newer, "2032-01-01"))
    ingest(vault, *files, reconcile={"conflicts": [{"group": 1, "question": QUESTION} | verdict]})
    [conflict] = vault("conflicts")["conflicts"]
    return conflict


def test_a_date_alone_replaces_nothing(vault):
    conflict = judged(vault, {"state": "replaced", "holds": 2, "grounds": "a later date"})
    assert (conflict["state"], conflict["question"]) == ("open", QUESTION)
    assert not any(side["holds"] for side in conflict["sides"])


def test_a_stated_change_replaces(vault):
    verdict = {"state": "replaced", "holds": 2, "grounds": "now leaves"}
    conflict = judged(vault, verdict, "The Lumen ferry now leaves at 11 o'clock.")
    assert conflict["state"] == "replaced"
    assert [(side["date"], side["holds"]) for side in conflict["sides"]] == [
        ("2031-01-01", False),
        ("2032-01-01", True),
    ]


def test_invented_words_are_left_out(vault):
    conflict = judged(vault, {"question": "Did Captain Okonkwo move it?", "note": "It changed in 1987."})
    assert (conflict["question"], conflict["note"]) == ("Which of these holds?", "")


@pytest.mark.parametrize(
    "verdict",
    [{"group": 9}, {"group": 1, "sides": [1]}, {"group": 1, "holds": 7}, {"group": 1, "answers": [[1, 2]]}],
)
def test_a_reply_must_name_what_was_offered(vault, verdict):
    vault.add("a.md", note(OLD))
    start(vault, vault.source("b.md", note(NEW)))
    task = vault("tasks", "next")["task"]
    reply = vault.source("reply.json", json.dumps({"conflicts": [verdict]}))
    assert "conflicts[0]" in vault("tasks", "submit", task["id"], reply, status=1)["problems"][0]


def test_a_model_may_ask_once_for_more(vault):
    vault.add("c.md", "# Harbour\n\nThe winter timetable starts in November.\n")
    vault.add("a.md", note(f"{OLD} That holds for weekdays."))
    more = {"more": [{"group": 1, "around": [1], "search": ["winter timetable"]}]}
    first, last = asked(ingest(vault, vault.source("b.md", note(NEW)), reconcile=more))
    assert last["last"]
    assert together([last], "for weekdays", "starts in November")
    assert not together([first], "starts in November")


@pytest.mark.parametrize(("reply", "states"), [({}, []), ({"conflicts": [{"group": 1}]}, ["open"])])
def test_a_models_verdict_replaces_a_guess(vault, reply, states):
    vault.add("a.md", note(OLD))
    vault.add("b.md", note(NEW))
    assert vault("conflicts", "--state", "possible")["conflicts"]
    ingest(vault, vault.source("b.md", note(f"{NEW}\n\nTickets are free.")), reconcile=reply)
    assert [own["state"] for own in vault("conflicts")["conflicts"]] == states


def test_conflicts_on_one_question_join(vault):
    judged(vault, {})
    third = vault.source("c.md", note("The Lumen ferry leaves at 7 o'clock.", "2033-01-01"))
    reply = {"conflicts": [{"group": 1, "sides": [2, 3], "question": QUESTION}]}
    [given] = asked(ingest(vault, third, reconcile=reply))
    assert given["groups"][0]["asked"] == QUESTION
    assert [len(own["sides"]) for own in vault("conflicts")["conflicts"]] == [3]


def test_sources_in_two_languages_meet(vault):
    english = "Mara Okonkwo opened the Lumen bridge to traffic on 3 April 2031."
    french = "C'est le 2 avril 2031 que le pont Lumen a été inauguré par Mara Okonkwo."
    vault.add("a.txt", f"The town has waited for years. {english} It is the longest in the region.")
    later = vault.source("b.txt", f"La ville attendait depuis des années. {french}")
    assert together(asked(ingest(vault, later)), english, french)
    [group] = vault("conflicts", "--candidates")["conflicts"]
    assert (group["state"], {side["quote"] for side in group["sides"]}) == ("candidate", {english, french})


def test_what_the_cap_leaves_is_reported(vault):
    for name, extra in (("a.md", 1), ("b.md", 2)):
        rows = (f"Valve v{n}a of pump p{n}b opens at {1000 * extra + n} bar." for n in range(150))
        vault.source(name, "\n\n".join(rows))
    start(vault, vault.inbox)
    while task := (step := vault("tasks", "next"))["task"]:
        vault("tasks", "skip", task["id"])
    assert any("were not checked for conflicts" in warning for warning in step["warnings"])


@pytest.mark.parametrize(("is_noticed", "states"), [(False, []), (True, ["open"])])
def test_a_pair_that_a_writer_sees_is_the_writers_to_judge(vault, is_noticed, states):
    def write(given):
        marks = [scripted.resolved(given, f"[@{{{words}}}]") for words in ("at 9", "at 11")]
        noticed = [{"question": QUESTION, "answers": marks, "holds": 2}] if is_noticed and all(marks) else []
        return scripted.write(given) | {"conflicts": noticed}

    vault.add("a.md", note(OLD))
    vault.add("b.md", note(NEW))
    assert vault("conflicts", "--state", "possible")["conflicts"]
    tasks = scripted.ingest(vault, vault.source("b.md", note(f"{NEW}\n\nTickets are free.")), write=write)
    assert asked(tasks) == []
    assert [conflict["state"] for conflict in vault("conflicts")["conflicts"]] == states

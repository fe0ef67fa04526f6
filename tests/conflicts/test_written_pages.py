"""Conflicts on pages that a writer has written. The model is scripted."""

import json
import re

import pytest

from support import sample_sources, scripted
from support.scripted_provider import editing, replying, scripted_provider, source
from support.scripted_sources import body, file_under

FEW = "The Lumen ferry carries 240 passengers."
MANY = "The Lumen ferry carries 310 passengers."
REWORDED = "The Lumen ferry carries 310 passengers on each trip."
QUESTION = "How many passengers does the Lumen ferry carry?"
READ = file_under("Lumen")
VERDICTS = r"Unsettled|\(replaced\)|holds only in part|\[!|Possible disagreement"
LIST = "wiki/more/index (conflicts).md"


@pytest.fixture
def model(monkeypatch, own_home):
    with scripted_provider(monkeypatch) as provider:
        yield provider


def citations_of(task_input, figure):
    """Return the citations of the new sentences and the old passages that give this figure."""
    matches = [citation for citation, text in scripted.sentences(task_input).items() if figure in text]
    for page in task_input["pages"]:
        matches += re.findall(rf"{figure} [^\[\n]*\[@(\w+:\d+)\]", page["markdown"])
    return ", ".join(dict.fromkeys(matches))


def reporting_conflict(write=scripted.write, **fields):
    """Return a `write` override that also reports the two figures as a conflict, if it sees both."""

    def reply(task_input):
        answers = [citations_of(task_input, "240"), citations_of(task_input, "310")]
        conflicts = [{"question": QUESTION, "answers": answers} | fields] if all(answers) else []
        return write(task_input) | {"conflicts": conflicts}

    return reply


def add_disagreement(vault, model):
    model.ingest(vault, source("Survey", FEW), read=READ)
    run = model.ingest(vault, source("Brochure", MANY), read=READ, write=reporting_conflict())
    (conflict,) = vault("conflicts")["conflicts"]
    return conflict, run


def state_and_quotes(vault):
    (conflict,) = vault("conflicts")["conflicts"]
    quotes = []
    for answer in conflict["answers"]:
        quotes.append(sorted(side["quote"] for side in answer["sides"]))
    return conflict["state"], sorted(quotes)


def test_a_writer_notices_a_conflict_with_an_old_passage_and_no_other_task_is_needed(vault, model):
    conflict, run = add_disagreement(vault, model)
    assert (conflict["question"], conflict["state"]) == (QUESTION, "open")
    assert run.inputs("reconcile") == []
    page = vault.page("Lumen")
    assert f"{FEW}[^" in page
    assert f"{MANY}[^" in page
    assert page.count("index (conflicts)#^") == 1
    assert not re.search(VERDICTS, page)
    assert FEW in vault.read(LIST)
    assert MANY in vault.read(LIST)
    assert model.run(vault, "refresh", read=READ).tasks == []


def test_reconcile_gets_the_pair_that_no_writer_saw_together(vault, model):
    model.ingest(vault, source("Survey", FEW), read=READ, write={"markdown": ""})
    run = model.ingest(vault, source("Brochure", MANY), read=READ)
    assert FEW not in json.dumps(run.writes)
    (task_input,) = run.inputs("reconcile")
    assert FEW in json.dumps(task_input)
    assert MANY in json.dumps(task_input)


@pytest.mark.parametrize(
    "given_answers", [["nosuch_key:1", "nosuch_key:2"], ["the survey", "the brochure"], []]
)
def test_a_conflict_that_cites_nothing_is_left_out_with_a_warning(vault, model, given_answers):
    write = replying("", conflicts=[{"question": QUESTION, "answers": given_answers}])
    run = model.ingest(vault, source("Survey", FEW), read=READ, write=write)
    assert vault("conflicts")["conflicts"] == []
    assert "A conflict that the writer noticed was left out" in run.result["warnings"][0]


@pytest.mark.parametrize(
    ("keep", "holds", "lost"), [("Survey.md", "240", "310"), ("Brochure.md", "310", "240")]
)
def test_with_no_model_a_losing_passage_gives_way_to_the_quote_that_holds(vault, model, keep, holds, lost):
    conflict, _ = add_disagreement(vault, model)
    vault("conflicts", "settle", conflict["id"], "--keep", keep)
    listed = [line for line in vault.read("wiki/index.md").splitlines() if "concepts/Lumen" in line]
    for text in (vault.page("Lumen"), "\n".join(listed), body(vault, "Overview")):
        assert f"{holds} passengers" in text
        assert f"{lost} passengers" not in text
        assert not re.search(VERDICTS, text)
    sample_sources.assert_sound(vault)


def test_a_decision_sends_the_page_to_its_writer_who_may_keep_the_loser_as_history(vault, model):
    conflict, _ = add_disagreement(vault, model)
    vault("conflicts", "settle", conflict["id"], "--keep", "Brochure.md")
    history = "An earlier count gave 240 passengers."
    run = model.run(vault, "refresh", read=READ, write=editing("Lumen", FEW, history))
    (shown_conflict,) = run.writes[0]["conflicts"]
    assert shown_conflict["answers"][shown_conflict["holds"] - 1] == citations_of(run.writes[0], "310")
    (judged,) = [statement for statement in run.statements if statement["text"] == history]
    assert "does not hold" in judged["doubt"]
    assert f"{history}[^" in vault.page("Lumen")
    assert model.run(vault, "refresh", read=READ).tasks == []


def test_a_losing_passage_that_its_writer_keeps_fails_unless_the_judge_clears_it(vault, model):
    conflict, _ = add_disagreement(vault, model)
    vault("conflicts", "settle", conflict["id"], "--keep", "Brochure.md")
    run = model.run(vault, "refresh", read=READ, write={"markdown": ""}, check={"unsupported": []})
    assert "does not hold" in run.left_out[FEW]
    assert "240" not in vault.page("Lumen")
    assert f"{MANY}[^" in vault.page("Lumen")


def test_a_source_that_agrees_with_a_decision_does_not_open_it_again(vault, model):
    conflict, _ = add_disagreement(vault, model)
    vault("conflicts", "settle", conflict["id"], "--keep", "Brochure.md")
    write = reporting_conflict(replying("# Lumen\n\n## Trips\n\nEach takes 310 passengers. [@{each trip}]"))
    model.ingest(vault, source("Timetable", REWORDED), read=READ, write=write, check={"unsupported": []})
    assert state_and_quotes(vault) == ("settled", [[FEW], sorted([MANY, REWORDED])])
    assert "240" not in vault.page("Lumen")
    assert "Each takes 310 passengers.[^" in vault.page("Lumen")


def test_a_withdrawn_source_that_differs_is_history_and_true_passages_get_no_verdict(vault, model):
    texts = source("Survey", FEW, status="Withdrawn"), source("Brochure", MANY), source("Timetable", REWORDED)
    markdown = "# Lumen\n\nIt takes 310 passengers. [@{310 passengers.}, {each trip}]"
    model.ingest(vault, *texts, read=READ, write=reporting_conflict(replying(markdown)))
    assert state_and_quotes(vault) == ("replaced", [[FEW], sorted([MANY, REWORDED])])
    assert re.search(r"\nIt takes 310 passengers\.\[\^\w+\]\n", vault.page("Lumen"))
    for path, data in vault.files("wiki").items():
        assert not re.search(VERDICTS, data.decode()), path


def test_a_true_passage_on_a_sentence_beside_the_losing_one_stays(vault, model):
    model.ingest(vault, source("Survey", f"{FEW} The Lumen ferry is blue."), read=READ)
    model.ingest(vault, source("Brochure", MANY), read=READ, write=reporting_conflict())
    vault("conflicts", "settle", vault("conflicts")["conflicts"][0]["id"], "--keep", "Brochure.md")
    assert "The Lumen ferry is blue.[^" in vault.page("Lumen")
    assert "240" not in vault.page("Lumen")

"""Answers in the words of a scripted model, which proves plumbing and never quality."""

import json
from xml.etree import ElementTree

import pytest

from support import scripted
from support.markdown import tokens
from support.sample_sources import FERRY, FUEL, REPAIRS, add_as_quotes
from support.scripted_provider import scripted_provider


@pytest.fixture
def model(monkeypatch, own_home):
    with scripted_provider(monkeypatch) as provider:
        yield provider


def passage(task_input, text, *words, sign="@"):
    """Return a passage that cites each sentence which holds one of the words, or "" if none does."""
    sentences = scripted.sentences(task_input)
    citations = []
    for word in words:
        citations += [citation for citation, sentence in sentences.items() if word in sentence]
    return f"{text} [{sign}{', '.join(citations)}]" if citations else ""


def answering(make_blocks, **others):
    """Return a `write` override whose page has these blocks. It repairs nothing."""

    def write(task_input):
        if "problems" in task_input:
            return {"markdown": ""} | others
        blocks = [f"# {task_input['pages'][0]['title']}", *make_blocks(task_input)]
        return {"markdown": "\n\n".join(blocks)} | others

    return write


def test_sources_are_joined_and_an_invention_is_stopped(vault, model):
    def blocks(task_input):
        inference = "Zorvane burns diesel to carry forty passengers."
        return [
            passage(task_input, inference, "diesel", "forty", sign="~"),
            passage(task_input, "Zorvane carries 400 passengers.", "forty"),
        ]

    add_as_quotes(vault, "ferry.md", FERRY)
    add_as_quotes(vault, "fuel.md", FUEL)
    question = "Which fuel carries the passengers of Zorvane?"
    answer = model.run(vault, "query", question, "--save", write=answering(blocks)).result
    (statement,) = answer["statements"]
    assert len({citation["source"] for citation in statement["citations"]}) == 2
    assert "400" in answer["warnings"][0]
    assert "burns diesel" in vault.read(answer["page"])
    assert "400" not in vault.read(answer["page"])
    assert model.run(vault, "query", question, write=answering(blocks)).tasks == []

    add_as_quotes(vault, "repairs.md", REPAIRS)
    vault("refresh")
    assert "burns diesel" in vault.read(answer["page"])
    assert "Stale" in vault.read(answer["page"])


def test_a_gap_is_a_refusal_or_ends_a_partial_answer(vault, model):
    vault.add("ferry.md", FERRY)
    write = {"markdown": "", "missing": ["The notes do not name a builder."]}
    answer = model.run(vault, "query", "Who built Zorvane?", write=write).result
    assert (answer["answered"], answer["missing"]) == (False, ["The notes do not name a builder."])

    gaps = ["who built it", "whether Ilsa Varga built it in 1950"]
    write = answering(lambda task_input: [passage(task_input, "Zorvane is of oak.", "oak")], missing=gaps)
    answer = model.run(vault, "query", "Who built Zorvane, and of what?", write=write).result
    assert (answer["answered"], answer["missing"]) == (True, ["who built it"])
    assert "**Not in the sources:** who built it" in answer["markdown"]


def test_the_most_wasteful_model_stays_within_the_budget(vault, model):
    def blocks(task_input):
        for ending in ("", " Yes.", " So."):
            for citation, text in scripted.sentences(task_input).items():
                yield f"{text}{ending} [@{citation}]"

    lines = []
    for number in range(400):
        lines.append(f"The ferry route {number} passes lighthouse {number * 7} and then waits for the tide.")
    vault.add("routes.md", "\n\n".join(lines))
    write = answering(blocks, more={"search": ["tide", "route 9"]})
    question = "Which lighthouse does a ferry route pass?"
    answer = model.run(
        vault, "query", question, "--budget", 12_000, write=write, check=scripted.failing("")
    ).result
    characters = 0
    for call in model.server.calls:
        characters += len(json.dumps([call.system, call.input, call.schema], separators=(",", ":")))
    assert 6_000 < characters / 4 <= 12_000
    assert not answer["answered"]
    assert "too long" in answer["warnings"][-1]


def test_a_models_cells_become_a_table_and_a_chart(vault, model):
    def blocks(task_input):
        rows = [
            "| Ship | Length |",
            "|---|---|",
            f"| Zorvane | {passage(task_input, '30 metres', 'Zorvane')} |",
            f"| Ilsa | {passage(task_input, '0.09 km', 'Ilsa')} |",
        ]
        return ["\n".join(rows)]

    vault.add("lengths.md", "Zorvane is 30 metres long. Ilsa is 0.09 km long.")
    question = "How long are Zorvane and Ilsa? Give each length."
    answer = model.run(vault, "query", question, "--format", "chart", write=answering(blocks)).result
    assert "| Zorvane | 30 metres \\[1\\] |" in answer["markdown"]
    bars = ElementTree.parse(vault.root / answer["image"]).findall("{*}rect")[1:]
    assert round(float(bars[1].get("width")) / float(bars[0].get("width")), 2) == 3


@pytest.mark.parametrize("form", ["text", "slides"])
def test_an_answer_keeps_its_lists_and_code_and_only_marks_show_an_inference(vault, model, form):
    def blocks(task_input):
        return [
            passage(task_input, "The winch starts with `prime()`:", "prime"),
            "```python\nprime()\n```",
            "## In frost",
            "- " + passage(task_input, "So warm the winch first.", "frost", sign="~"),
        ]

    vault.add("winch.md", "The winch starts with `prime()`. The winch jams in frost.")
    question = "How does the winch start, and when does it jam?"
    answer = model.run(vault, "query", question, "--format", form, write=answering(blocks)).result
    parsed = tokens(answer["markdown"])
    assert [token.content for token in parsed if token.type == "fence"] == ["prime()\n"]
    assert [token.content for token in parsed if token.type == "code_inline"] == ["prime()"] * 2
    assert "## In frost\n\n- So warm the winch first. \\[\\~2\\]" in answer["markdown"]


def test_a_bold_label_stays_above_its_list(vault, model):
    def blocks(task_input):
        return ["**Fuel:**", "- " + passage(task_input, "Zorvane burns diesel.", "diesel")]

    add_as_quotes(vault, "fuel.md", FUEL)
    answer = model.run(vault, "query", "What does Zorvane burn?", write=answering(blocks)).result
    assert answer["warnings"] == []
    assert "# Fuel\n\n- Zorvane burns diesel." in answer["markdown"]

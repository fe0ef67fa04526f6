"""Answers in the words of a scripted model, which proves plumbing and never quality."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import scripted
from support.markdown import tokens
from support.sample_sources import FERRY, FUEL, REPAIRS, add_as_quotes

PROGRAM = """\
import json, sys
sys.path.insert(0, {folder!r})
import scripted
task = json.loads(sys.stdin.buffer.read())
with open({log!r}, "a") as log:
    print(json.dumps(task), file=log)
def say(given, text, *words, sign="@"):
    shown = scripted.sentences(given)
    cited = [key for word in words for key in shown if word in shown[key]]
    return text + " [" + sign + ", ".join(cited) + "]" if cited else ""
def page(given, *blocks):
    if "problems" in given:
        return ""
    return "\\n\\n".join(["# " + given["pages"][0]["title"], *blocks])
print(json.dumps(scripted.reply(task, **{{{replies}}})))
"""


@pytest.fixture
def ask(vault, tmp_path):
    """Each reply is a Python expression over `given`. Returns the answer, and the tasks so far."""

    def run(question, *options, **replies):
        log, program = tmp_path / "tasks.jsonl", tmp_path / "model.py"
        listed = ", ".join(f"{kind!r}: lambda given: {reply}" for kind, reply in replies.items())
        folder = str(Path(scripted.__file__).parent)
        program.write_text(PROGRAM.format(folder=folder, log=str(log), replies=listed), encoding="utf-8")
        model = f'command:"{sys.executable}" -I -S "{program}"'
        return vault("query", question, *options, "--model", model), scripted.logged(log)

    return run


def test_sources_are_joined_and_an_invention_is_stopped(vault, ask):
    add_as_quotes(vault, "ferry.md", FERRY)
    add_as_quotes(vault, "fuel.md", FUEL)
    write = """{"markdown": page(given,
        say(given, "Zorvane burns diesel to carry forty passengers.", "diesel", "forty", sign="~"),
        say(given, "Zorvane carries 400 passengers.", "forty"))}"""
    answer, tasks = ask("Which fuel carries the passengers of Zorvane?", "--save", write=write)
    (statement,) = answer["statements"]
    assert len({cited["source"] for cited in statement["citations"]}) == 2
    assert "400" in answer["warnings"][0]
    assert "burns diesel" in vault.read(answer["page"])
    assert "400" not in vault.read(answer["page"])
    assert ask("Which fuel carries the passengers of Zorvane?", write=write)[1] == tasks

    add_as_quotes(vault, "repairs.md", REPAIRS)
    vault("refresh")
    assert "burns diesel" in vault.read(answer["page"])
    assert "Stale" in vault.read(answer["page"])


def test_the_model_may_search_once_more(vault, ask):
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("wood.md", "Timber rots in warm water."))
    write = """{"markdown": page(given, say(given, "Timber rots in warm water.", "rots")),
        "more": {"search": ["timber"]}}"""
    answer, tasks = ask("What was Zorvane built of?", write=write)
    assert [task["kind"] for task in tasks] == ["write", "write", "check"]
    assert answer["statements"][0]["citations"][0]["origin"].endswith("wood.md")


def test_a_gap_is_a_refusal_and_a_far_question_costs_nothing(vault, ask):
    vault.add("ferry.md", FERRY)
    assert ask("Who painted the Sistine Chapel?")[1] == []
    write = """{"markdown": "", "missing": ["The notes do not name a builder."]}"""
    answer, _ = ask("Who built Zorvane?", write=write)
    assert (answer["answered"], answer["missing"]) == (False, ["The notes do not name a builder."])


def test_the_most_wasteful_model_stays_within_the_token_limit(vault, ask):
    lines = (
        f"The ferry route {n} passes lighthouse {n * 7} and then waits for the tide." for n in range(400)
    )
    vault.add("routes.md", "\n\n".join(lines))
    write = """{"markdown": page(given, *(f"{text}{extra} [@{key}]"
        for extra in ("", " Yes.", " So.") for key, text in scripted.sentences(given).items())),
        "more": {"search": ["tide", "route 9"]}}"""
    check = 'scripted.failing("")(given)'
    answer, tasks = ask("Which lighthouse does a ferry route pass?", write=write, check=check)
    prompts = ([task[key] for key in ("instructions", "input", "reply_schema")] for task in tasks)
    assert 3_000 < sum(len(json.dumps(own, separators=(",", ":"))) for own in prompts) / 4 <= 8_000
    assert not answer["answered"]


def test_a_model_s_cells_become_a_table_and_a_chart(vault, ask):
    vault.add("lengths.md", "Zorvane is 30 metres long. Ilsa is 0.09 km long.")
    write = """{"markdown": page(given, chr(10).join(["| Ship | Length |", "|---|---|",
        "| Zorvane | " + say(given, "30 metres", "Zorvane") + " |",
        "| Ilsa | " + say(given, "0.09 km", "Ilsa") + " |"]))}"""
    answer, _ = ask("How long are Zorvane and Ilsa? Give each length.", "--format", "chart", write=write)
    assert "| Zorvane | 30 metres \\[1\\] |" in answer["markdown"]
    bars = ElementTree.parse(vault.root / answer["image"]).findall("{*}rect")[1:]
    assert round(float(bars[1].get("width")) / float(bars[0].get("width")), 2) == 3


def test_too_long_an_answer_keeps_what_cites_the_best_quotes(vault, ask):
    lines = [
        f"The ferry route {n} passes a buoy, waits for the tide, and then turns for home." for n in range(60)
    ]
    vault.add("routes.md", "\n\n".join([*lines, "The ferry route passes the lighthouse of Skarv."]))
    write = """{"markdown": page(given, *(f"{text}{' So it is.' * 9} [@{key}]"
        for key, text in scripted.sentences(given).items()))}"""
    answer, _ = ask("Which lighthouse does a ferry route pass?", write=write)
    assert "too long" in answer["warnings"][-1]
    assert "Skarv" in answer["statements"][-1]["text"]


@pytest.mark.parametrize("form", ["text", "slides"])
def test_an_answer_keeps_its_lists_and_code_and_only_marks_tell_an_inference(vault, ask, form):
    vault.add("winch.md", "The winch starts with `prime()`. The winch jams in frost.")
    write = """{"markdown": page(given, say(given, "The winch starts with `prime()`:", "prime"),
        chr(10).join(["```python", "prime()", "```"]), "## In frost",
        "- " + say(given, "So warm the winch first.", "frost", sign="~"))}"""
    answer, _ = ask("How does the winch start, and when does it jam?", "--format", form, write=write)
    parsed = tokens(answer["markdown"])
    assert [token.content for token in parsed if token.type == "fence"] == ["prime()\n"]
    assert [token.content for token in parsed if token.type == "code_inline"] == ["prime()"] * 2
    assert "## In frost\n\n- So warm the winch first. \\[\\~2\\]" in answer["markdown"]

"""Replays what a strong model replied while three of the fictional examples were ingested one by one.

The replies are given back in their order, and the judge's name passages by their text in place of
their ids, so rewording a prompt does not outdate them. To record a new run, use `benchmarks/relay.py`.
"""

import json
import re
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples/sources"
RECORDING = Path(__file__).with_name("recorded_replies.json")


def prose(page):
    """Return the article without its footnotes and marks, and with links as their words."""
    article = re.sub(r"\[\^~?\w+\]", "", page.partition("\n## Sources\n")[0])
    return re.sub(r"\[\[[^|\]]*\|([^\]]*)\]\]", r"\1", article)


def kind_of(call):
    if "problems" in call.input:
        return "repair"
    if "names" in call.input:
        return "link"
    return call.kind


def with_ids(verdicts, statements):
    reply = {"unsupported": [], "cleared": []}
    for statement in statements:
        if reason := verdicts["unsupported"].get(statement["text"]):
            reply["unsupported"].append({"id": statement["id"], "reason": reason})
        elif statement["text"] in verdicts["cleared"]:
            reply["cleared"].append(statement["id"])
    return reply


def test_a_strong_models_replies_make_pages_that_hold_what_is_in_force(vault, model):
    recording = json.loads(RECORDING.read_text(encoding="utf-8"))
    kinds_asked = []

    def replay(call):
        kinds_asked.append(kind_of(call))
        reply = recording[len(kinds_asked) - 1]["reply"]
        return with_ids(reply, call.input["statements"]) if call.kind == "check" else reply

    model.server.script = replay
    for name in ("flywheel-trial.md", "grid-rule-3.rst", "grid-rule-7.rst"):
        result = vault("ingest", EXAMPLES / name, *model.server.options("openai"))
        assert result["left_out"] == []
    assert kinds_asked == [call["kind"] for call in recording]

    reserve = prose(vault.page("Spinning reserve"))
    assert "at least 1,200 kW for 10 minutes" in reserve.partition("\n## ")[0]
    assert "| Minimum power | 900 kW | 1,200 kW |" in reserve
    assert "It bridged 61 of 63 sudden losses of wind." in reserve
    assert "How much spinning reserve must Varnholm hold?" in reserve
    assert "Under the superseded Rule 3, which kept one" in prose(vault.page("Diesel generator"))
    assert "“The flywheel bridged 61 of 63 sudden losses of wind." in vault.page("Spinning reserve")

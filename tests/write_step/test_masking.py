"""Masking of numbered sources and of pages. All people and numbers are fiction, and the model is scripted."""

import json
import re

import pytest

from support import scripted
from support.scripted_provider import editing, replying, source
from support.scripted_sources import OFFER, body

MASK = ("--mask",)


def sent_text(run):
    return json.dumps([task["input"] for task in run.tasks], ensure_ascii=False)


def reword_value(task_input):
    """Repeat the personal value, without the words that gave it away."""
    placeholder = re.search(r"\[[A-Z]+_[A-Z]{6}\]", task_input["sources"][0]["text"])[0]
    return f"# Flywheel\n\nUse {placeholder} for the flywheel. [@{task_input['sources'][0]['key']}:2]"


def test_a_masked_sources_key_reveals_nothing_of_its_title(vault, model):
    vault.write("citewiki.toml", f'mask-names = ["Odile Varga"]\n{vault.read("citewiki.toml")}')
    first = model.ingest(vault, source("Odile Varga", "The flywheel is fine."), options=MASK)
    later = model.ingest(vault, OFFER)
    assert "is fine. [@" in later.offered("Flywheel")["markdown"]
    assert not re.search("odile|varga", sent_text(first) + sent_text(later), re.IGNORECASE)


@pytest.mark.parametrize(
    ("sentence", "value", "fragment"),
    [
        ("The account number is {} for the flywheel.", "00442871", "00442871"),
        ("The flywheel goes to {} by mail.", "odile_@harbour.example", "odile"),
        ("The flywheel's pin is {} today.", "4_tide_!7", "tide"),
    ],
)
def test_a_value_stays_masked_in_the_pages_markdown_and_comes_back_whole(
    vault, model, sentence, value, fragment
):
    first = model.ingest(
        vault, source("Letter", sentence.format(value)), options=MASK, write=replying(reword_value)
    )
    before = body(vault, "Flywheel").partition("# Flywheel")[2]
    assert f"Use {value} for the flywheel.[^" in before.replace("\\", "")
    later = model.ingest(vault, OFFER, write=editing("Flywheel"))
    assert "for the flywheel. [@" in later.offered("Flywheel")["markdown"]
    assert fragment not in sent_text(first) + sent_text(later)
    assert later.statements == []
    assert body(vault, "Flywheel").partition("# Flywheel")[2] == before


def test_masking_swallows_no_sentence_number_and_no_mark(vault, model):
    text = source(
        "Letter", "- Flywheel phone: +44 20 7946 0958\n- Flywheel secret: open\n- The flywheel hums."
    )
    first = model.ingest(vault, text, options=MASK)
    assert len(scripted.sentences(first.writes[0])) == 4
    later = model.ingest(vault, OFFER, write=editing("Flywheel"))
    assert later.offered("Flywheel")["markdown"].count(" [@") == 3
    assert later.statements == []
    assert "7946" not in sent_text(first) + sent_text(later)

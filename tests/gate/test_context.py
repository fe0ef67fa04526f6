"""What needs more than `citewiki check` can be given: a quote's context and source, and a passage's kind."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewiki.core.records.documents import Metadata, Place
from citewiki.core.records.sources import Evidence, Quote
from citewiki.grounding.rules import examine
from citewiki.grounding.verdict import verdict_without_judge

LIMIT = "Uploads are limited to 10 MB."


def cite(text=LIMIT, *, standing="", replaced_by=(), **context):
    source = Metadata("Upload policy", ("Ines Varga",), "2019-04-29", standing, label="FEP 12")
    return Evidence(Quote("q", "s", "b", text, **context), source, replaced_by)


def objection(text, evidence, **options):
    finding = examine(text, tuple(evidence), **options)
    return finding and finding.reason


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("FEP 12 limits uploads to 10 MB.", cite()),
        ("Varga limited uploads to 10 MB in April 2019.", cite()),
        ("Fernhub limits uploads to 10 MB.", cite(headings=("Fernhub", "Limits"))),
        ("Fernhub limits uploads to 10 MB.", cite(before="Fernhub has two rules.")),
        ("Okafor put the limit at 10 MB.", cite(place=Place(speaker="Ben Okafor"))),
        ("Until FEP 30 the limit was 10 MB.", cite(replaced_by=("FEP 30",))),
        (
            "Tools must not delete user files.",
            cite("delete user files", kind="item", before="Tools must not:"),
        ),
    ],
)
def test_context_is_evidence(statement, evidence):
    assert objection(statement, [evidence]) is None
    assert objection(statement, [Evidence(Quote("q", "s", "b", evidence.quote.text), Metadata(""))])


def test_known_names_need_no_evidence():
    assert objection("Fernhub limits uploads.", [cite()], known=("Fernhub",)) is None
    assert "Fernhub" in objection("Fernhub limits uploads.", [cite()])


@pytest.mark.parametrize(
    ("kind", "text", "outcome"),
    [
        ("fact", "Uploads are limited to 100 MB.", "refuse"),
        ("fact", "Uploads were limited in June 2019.", "refuse"),
        ("fact", "Uploads have three limits.", "doubt"),
        ("fact", "Microsoft limits uploads.", "doubt"),
        ("fact", "Uploads are not limited to 10 MB.", "doubt"),
        ("fact", "Uploads are limited, so `put(25)` fails.", "doubt"),
        ("fact", f"{LIMIT}\n\n```python\nsend_file(size=25)\n```", "doubt"),
        ("fact", f"{LIMIT}\n\n```\nuploads <= 10 MB  # a comment of the writer's\n```", None),
        ("fact", "Uploads — Largest File Size: 10 MB; Set By: Varga", None),
        ("fact", "Uploads — Largest File Size: 15 MB; Set By: Varga", "refuse"),
        ("fact", "The largest file has 12 MB.", "doubt"),
        ("fact", "Uploads — Largest File Size: 10 MB; Set By: Okafor", "doubt"),
        ("fact", "Step 2 — Size: 10 MB", "doubt"),
        ("inference", "Ten uploads come to 100 MB.", None),
        ("inference", 'This makes a "Small File Rule".', None),
        ("inference", 'A user then gets "this file is far too large".', None),
        ("inference", 'Varga wrote "this file is far too large".', "doubt"),
        ("inference", "So `put('cat.png')` fails at 12 MB:\n\n```python\nput(Cat(), 2031)\n```", None),
        ("inference", "The limit dates from 2015.", "doubt"),
        ("inference", "The limit came from Microsoft.", "doubt"),
        ("inference", "Uploads are not limited to 10 MB.", "doubt"),
        ("inference", "The policy does not say whether uploads are limited to 10 MB a day.", None),
        ("heading", "Two Practical Limits on Uploads", None),
        ("heading", "Why are uploads not limited to 10 MB everywhere?", None),
        ("heading", "The 25 MB limit", "doubt"),
        ("heading", "Does Microsoft Agree?", "doubt"),
    ],
)
def test_each_kind_has_its_outcomes(kind, text, outcome):
    finding = examine(text, (cite(),), kind=kind)

    assert (finding and finding.outcome) == outcome


def test_several_doubts_are_reported_at_once():
    reason = objection('Microsoft calls `put_file` "a cheap safety net".', [cite()])

    assert all(word in reason for word in ("Microsoft", "put_file", "safety net"))


@pytest.mark.parametrize(
    ("evidence", "doubt"),
    [
        (cite(mark="opinion"), "an opinion"),
        (cite(mark="prediction"), "a prediction"),
        (cite(mark="rejected"), "a rejected idea"),
        (cite(voice="model"), "a model's words"),
        (cite(standing="Withdrawn"), "withdrawn"),
        (cite(replaced_by=("FEP 30",)), "superseded"),
    ],
)
def test_what_is_not_plain_fact_must_be_attributed(evidence, doubt):
    assert doubt in objection(LIMIT, [evidence])
    assert "According to FEP 12 (2019)" in objection("The limit for uploads is 10 MB.", [evidence])
    assert objection(LIMIT, [evidence, cite()]) is None
    for attributed in (
        "Under FEP 12, the limit is 10 MB.",
        "For Varga, the limit is 10 MB.",
        "In 2019 the limit is 10 MB.",
        "One proposal puts the limit at 10 MB.",
    ):
        assert objection(attributed, [evidence]) is None


def test_the_past_tense_is_enough_for_an_outdated_source_alone():
    assert objection("The limit was 10 MB.", [cite(standing="Superseded")]) is None
    assert objection("The limit was 10 MB.", [cite(mark="opinion")])


WORDS = ["not", "May", "Ines", "more than", "nicht", "ß"]
NUMBERS = ["1,000", "3.10", "2019", "五", "٣"]
SIGNS = ["`a`", '"', "-", "$", "%"]
TEXT = st.lists(st.sampled_from(WORDS + NUMBERS + SIGNS) | st.text(max_size=6), max_size=12).map(" ".join)


@given(TEXT)
def test_any_quote_supports_itself(text):
    assert verdict_without_judge(f"It is {text}", (cite(f"It is {text}"),))[0] == "supported"


@given(TEXT, TEXT)
def test_any_text_gets_a_verdict(statement, quote):
    assert objection(statement, [cite(quote)]) != ""
    assert verdict_without_judge(statement, (cite(quote),))[1]

"""A hit is a passage: it brings its reason, what it introduces, and its lead-in or header."""

import pytest

from citewiki import Wiki

MANUAL = """# Winch manual

## Greasing

To grease the drum, use:

```shell
winchctl grease \\
  --all
```

## Brakes

The winch never brakes by itself.

A sudden stop could snap a loaded cable.

## Packing

Before a voyage, pack these:

- A spare shackle
- Two kinds of rope:
  - Hemp for the deck
  - Nylon for towing
- A tin of tar

## Loads

| Model | Limit |
|---|---|
| Gull | 2 tonnes |
| Heron | 5 tonnes |

## Paint

The housing is painted each spring. Lead paint is best. Salt eats bare steel.
"""


@pytest.fixture
def wiki(vault):
    vault.add("winch.md", MANUAL)
    return Wiki(vault.root)


def test_search_context_and_brief_give_whole_passages(wiki):
    passages = {
        "How do I grease the drum?": "To grease the drum, use:\nwinchctl grease \\\n  --all",
        "winchctl": "To grease the drum, use:\nwinchctl grease \\\n  --all",
        "Why does it never brake by itself?": (
            "The winch never brakes by itself.\nA sudden stop could snap a loaded cable."
        ),
        "sudden stop": "The winch never brakes by itself.\nA sudden stop could snap a loaded cable.",
        "voyage": "Before a voyage, pack these:\nA spare shackle\nTwo kinds of rope:\n"
        "Hemp for the deck\nNylon for towing\nA tin of tar",
        "nylon": "Before a voyage, pack these:\n…\nTwo kinds of rope:\n…\nNylon for towing",
        "rope": "Before a voyage, pack these:\n…\nTwo kinds of rope:\nHemp for the deck\nNylon for towing",
        "Heron": "Model | Limit\nHeron | 5 tonnes",
    }
    for query, passage in passages.items():
        hit = wiki.search(query)[0]
        assert hit.text == passage, query
        assert hit.sentence in passage
        context = wiki.context(query).text
        briefing = " ".join(f"{quote.lead_in} {quote.quote}" for quote in wiki.brief(query).quotes)
        for line in passage.replace("…\n", "").split("\n"):
            assert line in context, query
            assert line in briefing, query


def test_a_passage_is_shown_once_and_without_its_retracted_sentence(vault, wiki):
    assert len([hit for hit in wiki.search("housing salt steel") if hit.kind == "sentence"]) == 1
    vault("retract", "Lead paint is best.")

    assert wiki.search("housing")[0].text == "The housing is painted each spring.\n…\nSalt eats bare steel."
    quotes = [citation.quote for citation in wiki.context("housing").citations]
    assert quotes == ["The housing is painted each spring.", "Salt eats bare steel."]

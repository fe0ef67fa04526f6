"""Word order, exact phrases, symbols, pages of results, and a person's own notes."""

from citewiki import Wiki

RULES = """# Dock rules

## Rope

Rope should be used. Used rope should be dried, and should not lie in the sun.

## Chain

On the long days of the harvest season, when the quay is crowded, chain should not be used.

## Pins

Pin a winch with ~= or with a range. The hull->deck link is shown as an arrow.

## Painting

The crew is painting the hull. Nobody paints the hull in winter. 渡轮每天运送乘客。
"""
NOTE = "# My ideas\n\nTo wake the puffin, run:\n\n```\nwhistle --loud\n```\n"


def test_order_phrases_and_symbols(vault):
    vault.add("rules.md", RULES)
    wiki = Wiki(vault.root)
    first_sentences = {
        "should not be used": "chain should not be used.",
        "should be used": "Rope should be used.",
        "~=": "with ~= or",
        "What is ->?": "hull->deck",
        'Who said "paints the hull" to the painting crew?': "Nobody paints",
    }
    for query, words in first_sentences.items():
        assert words in wiki.search(query)[0].sentence, query

    only_sentences = {
        '"should be used"': ["Rope should be used."],
        "“paints the hull”": ["Nobody paints the hull in winter."],
        "„painting the hull“ winter": ["The crew is painting the hull."],
        "「每天运送」": ["渡轮每天运送乘客。"],
        '"hull the paints"': [],
        '"with >= or"': [],
    }
    for query, sentences in only_sentences.items():
        assert [hit.sentence for hit in wiki.search(query)] == sentences, query


def test_pages_of_results_neither_overlap_nor_leave_gaps(vault):
    sections = [f"## Day {day}\n\nthe sea was {'very ' * (day % 7)}calm on day {day}.\n" for day in range(70)]
    vault.add("log.md", "\n".join(sections))
    sentences = []
    for offset in (0, 25, 50):
        hits = vault("search", "calm", "--limit", 25, "--offset", offset)["hits"]
        sentences += [hit["sentence"] for hit in hits]
    assert len(sentences) == len(set(sentences)) == 70


def test_a_note_among_the_pages_is_found_and_shown_within_access(vault):
    vault.add("rules.md", RULES)
    wiki = Wiki(vault.root)
    assert wiki.search("puffin") == []
    (vault.root / "wiki/mine").mkdir()
    vault.write("wiki/mine/ideas.md", NOTE)

    (hit,) = wiki.search("puffin")
    assert (hit.kind, hit.text) == ("note", "To wake the puffin, run:\nwhistle --loud")
    for name in (hit.location, hit.origin, "My ideas"):
        assert wiki.show(name) == NOTE
    assert not wiki.context("puffin").citations

    vault("users", "add", "bo", "--role", "reader")
    vault("ingest", vault.source("pay.md", "The pilot earns well."), "--access", "board")
    assert vault("search", "puffin", "--user", "bo")["hits"] == []
    assert vault("show", "My ideas", "--user", "bo", status=2)["error"]["code"] == "not-found"

"""The passages that `query` shows with `builtin`. All sources are fiction."""

from xml.etree import ElementTree

from support.markdown import shown, tokens
from support.sample_sources import FERRY, FUEL, REPAIRS, add_as_quotes, path_of

OLD = """\
---
title: The greenflag rule
date: 2015-03-01
status: Superseded
---
# The greenflag rule

The mooring fee is 10 euros a night.
"""
NEW = """\
---
title: Harbour rules
date: 2021-06-01
replaces: old.md
---
# Harbour rules

This replaces The greenflag rule. The mooring fee is 14 euros a night.
"""
FLEET = """\
# Fleet

| Ship | Built | Passengers |
|---|---|---|
| Zorvane | 1962 | 40 |
| Ilsa \\<b> | 1990 | 120 |
"""


def statement_texts(answer):
    return [statement["text"] for statement in answer["statements"]]


def test_the_answer_is_a_quote_with_its_place_and_is_logged(vault):
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    first = vault("query", "Which fuel does Zorvane run on?")["statements"][0]
    assert (first["kind"], first["text"]) == ("quote", "Zorvane runs on diesel fuel.")
    path, _, block = first["citations"][0]["location"].partition("#")
    assert f"every week. {block}" in vault.read(path)
    assert "query | Which fuel does Zorvane run on?" in vault.read("wiki/log.md")


def test_passages_are_never_called_an_answer_and_the_sources_never_silent(vault):
    assert not vault("query", "Anything?")["statements"]
    vault.add("ferry.md", FERRY)
    question = "What salary does the captain of Zorvane earn?"
    answer = vault("query", question, "--save")
    assert (answer["answered"], answer["missing"], answer["nearest"]) == (None, [], [])
    assert "Zorvane" in statement_texts(answer)[0]
    for text in (answer["markdown"], vault.read(answer["page"]), vault.plain("query", question).stdout):
        assert "passages that match best" in text
        assert "answer" not in text.lower()


def test_a_passage_brings_its_reason_and_its_code(vault):
    reason = "A sudden stop could snap a cable."
    vault.add(
        "w.md", f"The winch never brakes. {reason}\n\nTo grease the drum, use:\n\n```\nwinchctl -g\n```\n"
    )
    assert reason in statement_texts(vault("query", "Why does it never brake?"))
    assert "winchctl -g" in statement_texts(vault("query", "How do I grease the drum?"))


def test_what_is_current_comes_first(vault):
    vault("ingest", vault.source("old.md", OLD), vault.source("new.md", NEW))
    answer = vault("query", "How much is the mooring fee?")
    assert statement_texts(answer)[:2] == [f"The mooring fee is {fee} euros a night." for fee in (14, 10)]
    assert answer["statements"][1]["citations"][0]["standing"] == "Superseded by Harbour rules"


def test_a_disagreement_is_shown_with_both_sides(vault):
    weights = {"a.md": "Orbit weighs 120 kg at launch.", "b.md": "Orbit weighs 122 kg at launch."}
    vault("ingest", *(vault.source(name, f"# Note\n\n{text}\n") for name, text in weights.items()))
    (disagreement,) = vault("query", "What does Orbit weigh?")["disagreements"]
    assert {side["quote"] for side in disagreement["sides"]} == set(weights.values())
    assert "Sources disagree" in vault.plain("query", "What does Orbit weigh?").stdout
    assert vault("context", "What does Orbit weigh?")["text"].count("disputed") == 2


def test_a_broad_question_draws_on_the_subjects_page(vault):
    for name, text in {"fuel.md": FUEL, "ferry.md": FERRY, "repairs.md": REPAIRS}.items():
        add_as_quotes(vault, name, text)
    answer = vault("query", "Tell me about Zorvane")
    assert statement_texts(answer)[0] == "Zorvane is a ferry that serves Marlock."
    assert len({statement["citations"][0]["source"] for statement in answer["statements"]}) > 1


def test_a_saved_answer_is_linked_found_stale_and_renewed(vault):
    add_as_quotes(vault, "ferry.md", FERRY)
    question = "How many passengers does Zorvane carry?"
    path = vault("query", question, "--save")["page"]
    subject = path_of(vault, "Zorvane")
    links = {page["path"]: page["links"] for page in vault("pages")["pages"]}
    assert path.startswith("wiki/queries/")
    assert subject in links[path]
    assert path in links[subject]
    assert path in vault("query", "How many passengers are carried?")["see_also"]
    assert "Stale" not in vault.read(path)

    vault.write(path, vault.read(path) + "\nI counted them myself.\n")
    add_as_quotes(vault, "summer.md", "In summer Zorvane carries bicycles beside its passengers.")
    assert "Stale" in vault.read(path)
    assert path in vault("refresh")["pages"]["updated"]
    assert "Stale" not in vault.read(path)
    assert "bicycles" in vault.read(path)
    assert "I counted them myself." in vault.read(path)

    add_as_quotes(vault, "ferry.md", "Marlock is a small harbour town.")
    assert "forty" not in vault.read(path)
    before = vault.files("wiki")
    vault("rebuild")
    assert vault.files("wiki") == before
    assert vault("verify")["ok"]
    assert not [finding for finding in vault("lint")["findings"] if finding["severity"] == "error"]


def test_a_chart_shows_only_cited_numbers(vault, tmp_path):
    vault.add("fleet.md", FLEET)
    answer = vault("query", "Passengers of each ship", "--format", "chart", "--output", tmp_path / "c.svg")
    svg = ElementTree.parse(answer["image"]).getroot()
    words = [text.text for text in svg.findall("{*}text")]
    assert {"Zorvane", "Ilsa"} <= {word.split()[0] for word in words}
    assert {word.split()[0] for word in words if word.endswith("]")} == {"40", "120"}
    short, long = sorted(float(bar.get("width")) for bar in svg.findall("{*}rect")[1:])
    assert round(long / short, 2) == 3
    vault.add("fuel.md", FUEL)
    answer = vault("query", "Which fuel does Zorvane run on?", "--format", "chart", "--source", "fuel.md")
    assert answer["image"] is None
    assert "no chart" in answer["warnings"][0]


def test_tables_and_slides_keep_text_as_text(vault):
    markup = "The winch jams at a|b, <script>x</script> and [[Trap]] ![bg](x.png) --- $5 or $6."
    vault.add("winch.txt", markup)
    for form, part in {"table": "table_open", "slides": "hr"}.items():
        markdown = vault.plain("query", "When does the winch jam?", "--format", form).stdout
        kinds = {token.type for token in tokens(markdown.replace("<!--", "").replace("-->", ""))}
        assert part in kinds
        assert kinds.isdisjoint({"html_inline", "image", "wikilink", "math_inline"})
        assert markup in shown(markdown)
    assert markdown.startswith("---\nmarp: true\n")


def test_context_keeps_to_its_budget(vault):
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    sizes = []
    for budget in (5, 40, 400):
        context = vault("context", "Which fuel does Zorvane run on?", "--tokens", budget)
        assert len(context["text"]) / 4 <= context["tokens"] <= budget
        assert all(citation["location"] in context["text"] for citation in context["citations"])
        sizes.append(len(context["citations"]))
    assert 0 == sizes[0] < sizes[1] < sizes[2]
    assert context["citations"][0]["quote"].startswith("Zorvane runs on diesel fuel.")


def test_chat_follows_the_thread_and_saves_any_answer(vault):
    add_as_quotes(vault, "ilsa.md", "Ilsa runs on battery fuel cells. Ilsa carries cars.")
    add_as_quotes(vault, "fuel.md", FUEL)
    lines = ["Where does Zorvane refuel?", "Which fuel does it run on?", "What does Ilsa carry?"]
    lines += ["Which fuel does it run on?", "Who is its captain?", "/save 2", "/save 9"]
    result = vault.plain("chat", "--json", stdin="\n".join(lines))
    answers = result["answers"]
    assert statement_texts(answers[1])[0] == "Zorvane runs on diesel fuel."
    assert statement_texts(answers[3])[0] == "Ilsa runs on battery fuel cells."
    assert "diesel" in vault.read(answers[1]["page"])
    assert "There is no answer 9" in result.stderr


def test_a_question_about_a_sources_own_fields(vault):
    header = "RFC: 12\nTitle: Mooring\nAuthor: Ines Varga\nStatus: Draft\nCreated: 03-May-2019\n\n"
    vault.add("rfc-12.rst", header + "Abstract\n========\n\nEach author of a log states its status.\n")
    cases = {
        "Who is the author of RFC 12?": "Author: Ines Varga",
        "What is the status of RFC 12?": "Status: Draft",
    }
    for question, field in cases.items():
        assert field in statement_texts(vault("query", question))


def test_chat_asks_the_same_of_another_subject(vault):
    add_as_quotes(vault, "ilsa.md", "Ilsa is a car ferry. Ilsa runs on battery fuel cells.")
    add_as_quotes(vault, "fuel.md", FUEL)
    lines = ["Which fuel does Zorvane run on?", "What about Ilsa?", "Is it a ferry?"]
    answers = vault.plain("chat", "--json", stdin="\n".join(lines))["answers"]
    assert [statement_texts(answer)[0] for answer in answers[1:]] == [
        "Ilsa runs on battery fuel cells.",
        "Ilsa is a car ferry.",
    ]


def test_output_spares_the_vault_and_says_when_it_stays_unwritten(vault, tmp_path):
    vault.add("fuel.md", FUEL)
    question = "Which fuel does Zorvane run on?"
    before = vault.files()
    for target in ("wiki/index.md", "raw/fuel.md"):
        assert vault("query", question, "--output", target, status=2)["error"]["code"] == "bad-target"
    assert vault.files() == before
    file = tmp_path / "new/answer.md"
    assert "Nothing was written" in vault("query", "Who is Napoleon?", "--output", file)["warnings"][-1]
    vault("query", question, "--output", file)
    assert "diesel" in file.read_text("utf-8")


def test_a_tag_and_a_note_count_under_filters_before_any_commit(vault):
    add_as_quotes(vault, "fuel.md", FUEL)
    path = path_of(vault, "Zorvane")
    assert not vault("search", "diesel", "--tag", "fleet")["hits"]
    vault.write(
        path, vault.read(path).replace("---\n", "---\ntags: [Fleet]\n", 1) + "\nA quokka is aboard.\n"
    )
    for _ in ("unrecorded", "recorded"):
        assert vault("search", "diesel", "--tag", "fleet")["hits"]
        assert vault("search", "quokka", "--tag", "fleet")["hits"][0]["kind"] == "note"
        assert not vault("search", "quokka", "--type", "source")["hits"]
        vault("rebuild")

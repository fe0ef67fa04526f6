"""`retract` and `mark`."""

import re

import pytest

from support import scripted
from support.subjects import quotes, revoke

FALCON = "# Field notes\n\nFalcon is a rocket engine. Falcon weighs 120 kg. Falcon burns methane.\n"
NEWER = "Falcon weighs 150 kg.\n"


def wiki_text(vault):
    return b"".join(text for path, text in vault.files("wiki").items() if path != "wiki/log.md").decode()


def footnote_of(page, ending):
    """Return the first line of the footnote of the passage that ends with these words."""
    mark = re.search(rf"{re.escape(ending)}(\[\^\w+\])", page)[1]
    return next(line for line in page.splitlines() if line.startswith(f"{mark}:"))


def answer_citations(vault, question):
    citations = []
    for statement in vault("query", question)["statements"]:
        citations += statement["citations"]
    return citations


@pytest.mark.parametrize("is_written", [False, True])
def test_a_retracted_claim_stays_out(vault, assert_lasts, is_written):
    def ingest(text):
        path = vault.source("falcon.md", text)
        return scripted.ingest(vault, path) if is_written else vault("ingest", path)

    ingest(FALCON)
    vault("query", "How much does Falcon weigh?", "--save")
    (claim_id,) = [claim["id"] for claim in vault("claims")["claims"] if "120" in claim["quote"]]
    retraction = vault("retract", claim_id if is_written else "weighs 120 KG")
    ingest(FALCON.replace("a rocket", "a reusable rocket") + "\nFalcon flew in May.\n")

    def check():
        assert "120 kg" not in wiki_text(vault)
        assert "Falcon burns methane." in vault.page("Falcon")
        for citation in answer_citations(vault, "How much does Falcon weigh?"):
            assert "120" not in citation["quote"]
        assert not vault("check", "Falcon weighs 120 kg.", status=1)["supported"]

    assert_lasts(vault, check)
    assert "120 kg" in vault.read("text/falcon.md")
    revoke(vault, retraction)
    assert "120 kg" in vault.page("Falcon")


def test_the_rest_of_a_longer_claim_stays(vault):
    def read_as_one_claim(task_input):
        numbers = [sentence["n"] for sentence in task_input["sentences"]]
        return {"subjects": [{"name": "Falcon"}], "claims": [{"sentences": numbers, "about": ["Falcon"]}]}

    scripted.ingest(vault, vault.source("falcon.md", FALCON), read=read_as_one_claim)
    retraction = vault("retract", "120 kg")
    assert quotes(vault, "Falcon") == {"Falcon is a rocket engine.", "Falcon burns methane."}
    assert any("Falcon weighs 120 kg" in warning for warning in retraction["warnings"])
    revoke(vault, retraction)
    vault("retract", "Falcon weighs 120 kg. Falcon burns")
    assert quotes(vault, "Falcon") == {"Falcon is a rocket engine."}


def test_a_conflict_goes_and_returns_with_its_side(vault):
    vault.add("falcon.md", FALCON.replace("Field notes", "Falcon"))
    vault.add("newer.md", f"# Falcon\n\n{NEWER}")
    before = vault("conflicts")["conflicts"]
    assert len(before) == 1
    retraction = vault("retract", "Falcon weighs", "--source", "falcon.md")
    assert vault("conflicts")["conflicts"] == []
    revoke(vault, retraction)
    assert vault("conflicts")["conflicts"] == before


def test_a_source_that_is_marked_superseded_yields_to_its_successor(vault, assert_lasts):
    vault("ingest", vault.source("falcon.md", FALCON), vault.source("newer.md", NEWER))
    before = vault.files("wiki/concepts", "wiki/entities", "wiki/sources")
    vault("mark", "falcon.md", "--superseded-by", "newer.md")
    vault("mark", "newer.md", "--superseded-by", "falcon.md", status=2)

    def check():
        assert "Superseded by [[wiki/sources/newer|" in vault.page("Falcon")
        assert "## Replaces" in vault.page("wiki/sources/newer.md")
        assert "150" in answer_citations(vault, "How much does Falcon weigh?")[0]["quote"]
        (conflict,) = vault("conflicts")["conflicts"]
        assert {side["standing"] for side in conflict["sides"]} == {"", "Superseded by newer"}

    assert_lasts(vault, check)
    vault("mark", "falcon.md", "--lift")
    assert vault.files("wiki/concepts", "wiki/entities", "wiki/sources") == before


def test_a_models_open_conflict_follows_the_mark(vault):
    def write_with_conflict(task_input):
        answers = [scripted.cite(task_input, "120 kg"), scripted.cite(task_input, "150 kg")]
        return scripted.write(task_input) | {"conflicts": [{"question": "", "answers": answers}]}

    scripted.ingest(
        vault, vault.source("falcon.md", FALCON), vault.source("b.md", NEWER), write=write_with_conflict
    )
    vault("mark", "falcon.md", "--superseded-by", "b.md")
    (conflict,) = vault("conflicts")["conflicts"]
    assert conflict["state"] == "replaced"
    assert [side["quote"] for side in conflict["sides"] if side["holds"]] == ["Falcon weighs 150 kg."]
    vault("mark", "falcon.md", "--lift")
    assert vault("conflicts")["conflicts"][0]["state"] == "open"


@pytest.mark.parametrize(
    ("mark", "shown"), [(["--superseded"], "Superseded"), (["--label", "rumour"], "less trusted: rumour")]
)
def test_a_mark_shows_where_the_source_is_cited_and_binds_the_gate(vault, mark, shown):
    scripted.ingest(vault, vault.source("falcon.md", FALCON))
    vault("mark", "falcon.md", *mark)
    clears_no_doubt = {"unsupported": []}
    scripted.ingest(
        vault, vault.source("falcon.md", FALCON + "\nFalcon needs a pump.\n"), check=clears_no_doubt
    )
    assert shown in footnote_of(vault.page("Falcon"), "methane.")
    assert "Falcon needs a pump.[^" not in vault.page("Falcon")
    assert answer_citations(vault, "What does Falcon burn?")[0]["standing"] == shown
    assert "say whose it is" in vault("check", "Falcon burns methane.", status=1)["reason"]
    vault("mark", "falcon.md", "--lift")
    assert shown not in wiki_text(vault)
    assert vault("check", "Falcon burns methane.")["supported"]


def test_a_source_that_comes_to_call_itself_replaced_is_named_where_it_is_cited(vault):
    scripted.ingest(vault, vault.source("falcon.md", FALCON))
    scripted.ingest(vault, vault.source("falcon.md", f"---\nstatus: Replaced\n---\n{FALCON}"))
    assert "Replaced" in footnote_of(vault.page("Falcon"), "methane.")


def test_retracting_names_only_the_statements_that_went(vault):
    scripted.ingest(
        vault, vault.source("falcon.md", FALCON), vault.source("flight.md", "Falcon flew in May.")
    )
    warnings = " ".join(vault("retract", "flew in May")["warnings"])
    assert "flew in May" in warnings
    assert "methane" not in warnings

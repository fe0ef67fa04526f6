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
    """The first line of the footnote of the passage that ends with these words."""
    mark = re.search(rf"{re.escape(ending)}(\[\^\w+\])", page)[1]
    return next(line for line in page.splitlines() if line.startswith(f"{mark}:"))


def cited(vault, question):
    return [own for statement in vault("query", question)["statements"] for own in statement["citations"]]


@pytest.mark.parametrize("written", [False, True])
def test_a_retracted_claim_stays_out(vault, outlives, written):
    def ingest(text):
        path = vault.source("falcon.md", text)
        return scripted.ingest(vault, path) if written else vault("ingest", path)

    ingest(FALCON)
    vault("query", "How much does Falcon weigh?", "--save")
    (claim,) = (own["id"] for own in vault("claims")["claims"] if "120" in own["quote"])
    retracted = vault("retract", claim if written else "weighs 120 KG")
    ingest(FALCON.replace("a rocket", "a reusable rocket") + "\nFalcon flew in May.\n")

    def holds():
        assert "120 kg" not in wiki_text(vault)
        assert "Falcon burns methane." in vault.page("Falcon")
        assert not any("120" in own["quote"] for own in cited(vault, "How much does Falcon weigh?"))
        assert not vault("check", "Falcon weighs 120 kg.", status=1)["supported"]

    outlives(vault, holds)
    assert "120 kg" in vault.read("text/falcon.md")
    revoke(vault, retracted)
    assert "120 kg" in vault.page("Falcon")


def test_the_rest_of_a_longer_claim_stays(vault):
    def whole(given):
        numbers = [own["n"] for own in given["sentences"]]
        return {"subjects": [{"name": "Falcon"}], "claims": [{"sentences": numbers, "about": ["Falcon"]}]}

    scripted.ingest(vault, vault.source("falcon.md", FALCON), read=whole)
    retracted = vault("retract", "120 kg")
    assert quotes(vault, "Falcon") == {"Falcon is a rocket engine.", "Falcon burns methane."}
    assert any("Falcon weighs 120 kg" in warning for warning in retracted["warnings"])
    revoke(vault, retracted)
    vault("retract", "Falcon weighs 120 kg. Falcon burns")
    assert quotes(vault, "Falcon") == {"Falcon is a rocket engine."}


def test_a_conflict_goes_and_returns_with_its_side(vault):
    vault.add("falcon.md", FALCON.replace("Field notes", "Falcon"))
    vault.add("newer.md", f"# Falcon\n\n{NEWER}")
    before = vault("conflicts")["conflicts"]
    assert len(before) == 1
    retracted = vault("retract", "Falcon weighs", "--source", "falcon.md")
    assert vault("conflicts")["conflicts"] == []
    revoke(vault, retracted)
    assert vault("conflicts")["conflicts"] == before


def test_a_source_that_is_marked_superseded_yields_to_its_successor(vault, outlives):
    vault("ingest", vault.source("falcon.md", FALCON), vault.source("newer.md", NEWER))
    before = vault.files("wiki/concepts", "wiki/entities", "wiki/sources")
    vault("mark", "falcon.md", "--superseded-by", "newer.md")
    vault("mark", "newer.md", "--superseded-by", "falcon.md", status=2)

    def holds():
        assert "Superseded by [[wiki/sources/newer|" in vault.page("Falcon")
        assert "## Replaces" in vault.page("wiki/sources/newer.md")
        assert "150" in cited(vault, "How much does Falcon weigh?")[0]["quote"]
        (conflict,) = vault("conflicts")["conflicts"]
        assert {side["standing"] for side in conflict["sides"]} == {"", "Superseded by newer"}

    outlives(vault, holds)
    vault("mark", "falcon.md", "--lift")
    assert vault.files("wiki/concepts", "wiki/entities", "wiki/sources") == before


def test_a_models_open_conflict_follows_the_mark(vault):
    def noticing(given):
        answers = [scripted.cite(given, "120 kg"), scripted.cite(given, "150 kg")]
        return scripted.write(given) | {"conflicts": [{"question": "", "answers": answers}]}

    scripted.ingest(vault, vault.source("falcon.md", FALCON), vault.source("b.md", NEWER), write=noticing)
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
    assert cited(vault, "What does Falcon burn?")[0]["standing"] == shown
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
    said = " ".join(vault("retract", "flew in May")["warnings"])
    assert "flew in May" in said
    assert "methane" not in said

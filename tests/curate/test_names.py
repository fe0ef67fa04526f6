"""`merge`, `split`, `rename` and `alias`."""

import pytest

from support import scripted
from support.empty_vaults import init_vault
from support.subjects import filing, quotes, revoke, subjects

FALCON = "# Falcon\n\nFalcon is a rocket engine. Falcon burns methane.\n"
KESTREL = "# Kestrel\n\nKestrel is an engine for upper stages. Kestrel was tested in a vacuum.\n"
LATER = "# Falcon\n\nFalcon weighs 120 kg.\n"
PLANET = "# Mercury\n\nMercury is the smallest planet. Mercury has no moons.\n"
METAL = "# Mercury\n\nMercury is a liquid metal. Mercury poisons fish.\n"
LOGBOOK = "# Minutes\n\nThe crew spoke about the big burner for an hour.\n"


@pytest.fixture
def engines(built_once):
    return built_once(build_two_engines)


def build_two_engines(root):
    vault = init_vault(root, "--no-git")
    vault("ingest", vault.source("falcon.md", FALCON), vault.source("kestrel.md", KESTREL))
    return vault


def test_a_merge_keeps_old_links_and_a_persons_text(engines, assert_lasts):
    old_path = subjects(engines)["Falcon"]["path"]
    engines.write(old_path, engines.read(old_path) + "\nAsk about the nozzle.\n")
    engines("merge", "Falcon", "Kestrel", "--note", "Two code names")
    engines.add("later.md", LATER)

    def check():
        assert list(subjects(engines)) == ["Kestrel"]
        assert "|Kestrel]]" in engines.read(old_path)
        assert engines.page("Falcon") == engines.page(old_path) == engines.page("Kestrel")
        assert all(words in engines.page("Kestrel") for words in ("methane", "vacuum", "120 kg", "nozzle"))

    assert_lasts(engines, check)
    assert "merge | Merged “Falcon” into “Kestrel”\n\n- Two code names" in engines.read("wiki/log.md")


@pytest.mark.parametrize("way_back", ["revoke", "split", "undo"])
def test_a_merge_is_taken_back_with_its_statements(vault, way_back):
    scripted.ingest(vault, vault.source("falcon.md", FALCON), vault.source("kestrel.md", KESTREL))
    before = filing(vault), subjects(vault)["Falcon"]["path"]
    merged = vault("merge", "Falcon", "Kestrel")
    arguments = {
        "revoke": ["decisions", "revoke", merged["decision"]["id"]],
        "split": ["split", "Kestrel", "Falcon"],
    }
    vault(*arguments.get(way_back, ["undo"]))
    assert (filing(vault), subjects(vault)["Falcon"]["path"]) == before
    assert "Falcon burns methane.[^" in vault.page("Falcon")
    assert "methane" not in vault.page("Kestrel")


def test_names_that_sources_join_stay_apart_until_they_are_merged(vault, assert_lasts):
    stated = "Falcon, also called Kestrel, is a rocket engine."
    scripted.ingest(vault, vault.source("a.md", stated), vault.source("kestrel.md", KESTREL))
    assert len(subjects(vault)) == 1
    vault("split", "Falcon", "Kestrel")
    through_a_third = "Falcon, also called Merlin, flew. Merlin, also called Kestrel, landed."
    scripted.ingest(vault, vault.source("b.md", through_a_third))

    def check():
        assert {"Falcon", "Kestrel"} == set(subjects(vault))
        assert "vacuum" in vault.page("Kestrel")
        assert "vacuum" not in vault.page("Falcon")

    assert_lasts(vault, check)
    vault("merge", "Kestrel", "Falcon")
    assert list(subjects(vault)) == ["Falcon"]


def test_names_that_a_model_linked_are_split(vault):
    scripted.ingest(vault, vault.source("falcon.md", FALCON))
    same = {"same": [{"name": "Kestrel", "subject": "Falcon"}]}
    scripted.ingest(vault, vault.source("kestrel.md", KESTREL), link=same)
    assert list(subjects(vault)) == ["Falcon"]
    vault("split", "Falcon", "Kestrel")
    assert "Kestrel was tested in a vacuum.[^" in vault.page("Kestrel")
    assert "vacuum" not in vault.page("Falcon")


def test_two_spellings_of_one_key_are_split(vault, assert_lasts):
    vault.add("a.md", "# Tessel GmbH\n\nTessel GmbH makes tiles.\n")
    vault.add("b.md", "# Tessel Ltd\n\nTessel Ltd rents boats.\n")
    vault("split", "Tessel Ltd", "Tessel GmbH")
    vault.add("c.md", "# Tessel GmbH\n\nTessel GmbH owns a kiln.\n")

    def check():
        assert quotes(vault, "Tessel GmbH") == {"Tessel GmbH makes tiles.", "Tessel GmbH owns a kiln."}
        assert quotes(vault, "Tessel Ltd") == {"Tessel Ltd rents boats."}

    assert_lasts(vault, check)


@pytest.mark.parametrize(
    "selection", [("--source", "metal.md"), ("--claim", "liquid metal", "--claim", "poisons fish")]
)
def test_one_name_for_two_subjects_is_split(vault, assert_lasts, selection):
    scripted.ingest(vault, vault.source("planet.md", PLANET), vault.source("metal.md", METAL))
    split = vault("split", "Mercury", "Mercury (element)", *selection)
    scripted.ingest(vault, vault.source("metal.md", METAL + "\nThe price rose.\n"))

    def check():
        assert quotes(vault, "Mercury") == {"Mercury is the smallest planet.", "Mercury has no moons."}
        assert "poisons fish.[^" in vault.page("Mercury (element)")
        assert "poisons" not in vault.page("Mercury")

    assert_lasts(vault, check)
    assert "[[wiki/concepts/Mercury|" not in vault.page("Mercury (element)").partition("## Related")[0]
    revoke(vault, split)
    assert list(subjects(vault)) == ["Mercury"]
    assert "poisons fish.[^" in vault.page(split["page"])


def test_a_renamed_page_is_found_by_every_name_and_path_that_it_had(engines, assert_lasts):
    old_path = subjects(engines)["Falcon"]["path"]
    engines.write(old_path, engines.read(old_path) + "\nAsk about the nozzle.\n")
    first = engines("rename", "Falcon", "Falcon engine")
    last = engines("rename", "Falcon", "F/1: the engine")
    engines.add("later.md", LATER)

    def check():
        assert subjects(engines)["F/1: the engine"]["path"] == last["page"] != old_path
        for name in ("Falcon", "Falcon engine", old_path, first["page"]):
            assert "nozzle" in engines.page(name)
            assert "120 kg" in engines.page(name)

    assert_lasts(engines, check)
    revoke(engines, last)
    revoke(engines, first)
    assert subjects(engines)["Falcon"]["path"] == old_path
    assert engines.read(old_path).count("nozzle") == 1
    assert engines.page(last["page"]) == engines.read(old_path)


def test_a_comparison_is_renamed(engines):
    engines("compare", "Falcon", "Kestrel")
    renamed = engines("rename", "Falcon vs Kestrel", "Our engines")
    assert renamed["page"] == "wiki/comparisons/Our engines.md"
    assert "# Our engines" in engines.page("Falcon vs Kestrel")
    revoke(engines, renamed)
    assert "# Falcon vs Kestrel" in engines.read("wiki/comparisons/Falcon vs Kestrel.md")


@pytest.mark.parametrize("mentioned_first", [True, False])
def test_an_alias_gathers_mentions_in_any_order(engines, assert_lasts, mentioned_first):
    steps = [("ingest", engines.source("minutes.md", LOGBOOK)), ("alias", "Falcon", "big burner")]
    for step in steps if mentioned_first else reversed(steps):
        engines(*step)

    def check():
        assert "The crew spoke about the big burner for an hour." in quotes(engines, "Falcon")
        assert subjects(engines)["Falcon"]["aliases"] == ["big burner"]

    assert_lasts(engines, check)
    (decision,) = engines("decisions")["decisions"]
    engines("decisions", "revoke", decision["id"][:4])
    assert "burner" not in engines.page("Falcon")
    assert engines("decisions")["decisions"] == []


REFUSALS = [
    (("merge", "Falcn", "Kestrel"), "not-found", "'Falcon'"),
    (("merge", "Falcon", "falcons"), "cannot-decide", "one page already"),
    (("merge", "wiki/sources/falcon.md", "Kestrel"), "cannot-decide", "not the page of a subject"),
    (("alias", "Falcon", "Kestrel"), "name-taken", 'citewiki merge "Kestrel" "Falcon"'),
    (("alias", "Falcon", "?!"), "cannot-decide", "a letter or a digit"),
    (("rename", "Falcon", "Kestrel"), "name-taken", "its own page"),
    (("split", "Falcon", "Hawk"), "cannot-decide", "--source or --claim"),
    (("split", "Falcon", "Hawk", "--source", "kestrel.md"), "cannot-decide", "has nothing of"),
    (("split", "Falcon", "Hawk", "--source", "falcon.md"), "cannot-decide", "citewiki rename"),
    (("retract", "engine"), "ambiguous", "upper stages"),
    (("retract", "Falcon burns hydrogen"), "not-found", "Falcon burns methane."),
    (("mark", "falcn.md", "--superseded"), "not-found", "'falcon.md'"),
    (("mark", "falcon.md", "--superseded-by", "falcon.md"), "cannot-decide", "cannot supersede"),
    (("mark", "falcon.md", "--lift"), "cannot-decide", "has no mark"),
    (("mark", "falcon.md"), "usage", "--less-trusted"),
    (("correct", "Falcon", "It burns hydrogen"), "needs-model", "--model agent"),
    (("decisions", "revoke", "nothing"), "not-found", "citewiki decisions"),
]


def test_what_cannot_be_done_says_why_and_changes_nothing(engines):
    files = engines.files()
    for arguments, code, hint in REFUSALS:
        error = engines(*arguments, status=2)["error"]
        assert (error["code"], hint in error["message"]) == (code, True), (arguments, error)
    assert engines.files() == files

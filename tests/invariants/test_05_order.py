"""5. Subjects, their names and filing depend only on the set of sources, and old links keep working."""

from hypothesis import given
from hypothesis import strategies as st

from invariants.histories import examples, files, texts
from support import scripted
from support.markdown import shown
from support.sample_sources import FERRY, add_as_quotes, assert_sound, path_of, records
from support.vault_snapshot import order_independent_knowledge

QUILLET = "# Tug notes\n\nQuillet is a tug with a green funnel.\n"
JOINED = "# Register\n\nZorvane, also called Quillet, is listed in the register.\n"
APART = "# Register\n\nthe register is empty today.\n"


@examples(12)
@given(history=st.lists(st.tuples(files, texts), min_size=3, max_size=7))
def test_any_order_and_any_earlier_versions_give_what_one_batch_gives(new_vault, history):
    stepwise = new_vault("--no-git")
    at_once = new_vault("--no-git")
    for name, text in history:
        stepwise.add(name, text)
    at_once("ingest", stepwise.inbox)
    assert order_independent_knowledge(stepwise) == order_independent_knowledge(at_once)
    assert_sound(stepwise)


@examples(8)
@given(history=st.lists(st.tuples(files, texts), min_size=4, max_size=7))
def test_a_path_stays_for_as_long_as_its_subject_has_a_page(new_vault, history):
    vault = new_vault("--no-git")
    earlier_paths = {}
    for file_name, text in history:
        add_as_quotes(vault, file_name, text)
        paths = {}
        for page in vault("pages")["pages"]:
            if page["type"] in ("concept", "entity"):
                for name in (page["title"], *page["aliases"]):
                    assert name not in paths
                    paths[name] = page["path"]
        for name in paths.keys() & earlier_paths.keys():
            assert (vault.root / earlier_paths[name]).exists(), name
        earlier_paths = paths
    assert_sound(vault)


def test_an_alias_joins_two_subjects_and_its_loss_splits_them(vault):
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("tug.md", QUILLET))
    paths = {title: path_of(vault, title) for title in ("Zorvane", "Quillet")}
    vault.write("wiki/mine.md", " ".join(f"[[{path}]]" for path in paths.values()))

    scripted.ingest(vault, vault.source("register.md", JOINED))
    assert len(vault.titles("concept") & set(paths)) == 1
    for name in (*paths, *paths.values()):
        assert "green funnel" in vault.page(name)
        assert "forty passengers" in vault.page(name)
    assert [finding for finding in vault("lint")["findings"] if finding["code"] == "dead-link"] == []

    scripted.ingest(vault, vault.source("register.md", APART))
    assert {title: path_of(vault, title) for title in paths} == paths
    assert "green funnel" in shown(vault.page("Quillet"))
    assert "green funnel" not in shown(vault.page("Zorvane"))
    assert "forty passengers" not in shown(vault.page("Quillet"))
    (vault.root / "wiki/mine.md").unlink()
    assert_sound(vault)


def test_spellings_join_by_key_and_likeness_joins_nothing(vault):
    for number, name in enumerate(["Brindle Quay", "Brindle-Quay", "BRINDLE QUAY", "Brindle Key"]):
        vault.add(f"{number}.md", f"# {name}\n\n{name} is a stone pier. {name} was built long ago.\n")
    subjects = [page for page in records(vault, "pages") if "brindle" in str(page.get("keys"))]
    assert sorted(page["keys"] for page in subjects) == [["brindle key"], ["brindle quay"]]


def test_a_new_subject_collects_what_older_sources_said(vault):
    older = vault.source("diary.md", "We waited an hour for Zorvane in the rain.\n")
    scripted.ingest(vault, older, read={"subjects": [], "claims": []})
    vault.add("ferry.md", FERRY)
    assert "waited an hour" in vault.page("Zorvane")

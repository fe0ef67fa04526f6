"""Closing and opening sources, and what a user's own writes may do and tell."""

import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from citewiki import CitewikiError, Wiki
from citewiki.operations.ingest.arguments import Upload
from support import scripted
from support.cli_driver import Driver
from support.sample_sources import FERRY, FUEL, REPAIRS, assert_sound, path_of
from support.scripted_sources import file_under

NAMES = ["Zorvane", "Marlock", "Tessby", "Dunholm"]
_name = st.sampled_from(NAMES)
_sentence = st.one_of(
    st.builds("{} lies near {} in the bay.".format, _name, _name),
    st.builds("{}, also called {}, is known to sailors.".format, _name, _name),
    st.builds("Boats from the north reach {} by noon.".format, _name),
)
_source = st.tuples(
    st.sampled_from(["notes", "log"]), st.lists(_sentence, min_size=1, max_size=2), st.booleans()
)


def visible_content(wiki):
    """Return all that the wiki shows, except for the vault's folder and the ids and dates in frontmatter."""
    pages = wiki.pages()
    bodies = {}
    for path in ["index"] + [page.path for page in pages]:
        bodies[path] = wiki.show(path).partition("\n---\n")[2]
    hits = {}
    for name in NAMES:
        hits[name] = sorted(hit.location for hit in wiki.search(name))
    return bodies, pages, wiki.claims(), hits, wiki.status().claims


def has_open_and_closed(sources):
    return {is_closed for _, _, is_closed in sources} == {True, False}


@settings(max_examples=6, phases=[Phase.generate])
@given(st.lists(_source, min_size=2, max_size=4).filter(has_open_and_closed))
def test_an_outsider_sees_the_wiki_that_the_open_sources_alone_would_make(
    new_vault, tmp_path_factory, sources
):
    mixed = new_vault("--no-git")
    open_only = new_vault("--no-git")
    inbox = tmp_path_factory.mktemp("inbox")
    closed_files = []
    open_files = []
    for number, (name, sentences, is_closed) in enumerate(sources):
        file = inbox / str(number) / f"{name}.md"
        file.parent.mkdir()
        file.write_text(f"# Paper {number}\n\n{' '.join(sentences)}\n", encoding="utf-8")
        if is_closed:
            closed_files.append(file)
        else:
            open_files.append(file)
    ingests = [(mixed, [*closed_files, "--access=hr"]), (mixed, open_files), (open_only, open_files)]
    for vault, arguments in ingests:
        vault("config", "model.read", "agent")
        vault("ingest", *arguments, status=3)
        scripted.answer_all(vault)
    for file in open_files:  # One that repeats a closed source has inherited its group.
        mixed("access", "open", file)
    mixed("users", "add", "ana")

    assert visible_content(Wiki(mixed.root, user="ana")) == visible_content(Wiki(open_only.root))


def test_closing_withdraws_what_saw_the_source_and_refresh_writes_it_again(vault, add_user):
    add_user("ana")
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    prose = "Zorvane carries forty passengers.[^"
    assert prose in vault("show", "Zorvane", "--user", "ana")["markdown"]

    assert "No user is in the group" in vault("access", "close", "fuel", "HR")["warnings"][0]
    outsiders_page = vault("show", "Zorvane", "--user", "ana")["markdown"]
    assert prose not in outsiders_page
    assert "diesel" not in outsiders_page
    assert "forty passengers" in outsiders_page
    assert [source["access"] for source in vault("access", "list")["sources"]] == ["hr"]

    vault("refresh", "--model", "agent", status=3)
    scripted.answer_all(vault)
    assert prose in vault("show", "Zorvane", "--user", "ana")["markdown"]
    assert_sound(vault)

    vault("access", "open", "fuel")
    assert "diesel" in vault("show", "Zorvane", "--user", "ana")["markdown"]


def test_a_new_version_stays_closed(vault, add_user):
    add_user("ana")
    vault.add("ferry.md", FERRY, "--access", "hr")
    vault.add("ferry.md", f"{FERRY}\nZorvane is blue.\n")

    assert vault("search", "Zorvane", "--user", "ana")["hits"] == []


def test_an_upload_meets_a_closed_namesake_as_if_it_were_not_there(new_vault):
    mixed = new_vault("--no-git")
    open_only = new_vault("--no-git")
    results = []
    mixed.add("ferry.md", FERRY, "--access", "hr")
    for vault in (mixed, open_only):
        vault.add("repairs.md", REPAIRS)
        vault("users", "add", "ana", "--role", "contributor")
        results.append(Wiki(vault.root, user="ana").ingest(Upload("../../ferry.md", FERRY.encode())))

    assert results[0] == results[1]
    assert (results[0].sources[0].state, results[0].sources[0].text_path) == ("added", "text/ferry.md")
    assert len(mixed("access", "list")["sources"]) == 1


def build_vault_with_three_users(root):
    vault = Driver(root)
    vault("init")
    sources = [vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL)]
    scripted.ingest(vault, *sources, read={"subjects": [], "claims": []})
    vault("access", "close", "ferry", "hr")
    vault("users", "add", "ana", "--role=reviewer", "--group=sales")
    vault("users", "add", "ben", "--role=reviewer", "--group=hr", "--group=sales")
    vault("users", "add", "cat", "--role=admin")
    return vault


@pytest.mark.parametrize(
    ("user", "action", "code"),
    [
        ("ana", lambda wiki: wiki.set_access("ferry", None), "not-found"),
        ("ana", lambda wiki: wiki.set_access("fuel", "hr"), "forbidden"),
        ("ana", lambda wiki: wiki.ingest(Upload("a.md", b"Text."), access="hr"), "forbidden"),
        ("ben", lambda wiki: wiki.set_access("ferry", None), "forbidden"),
        ("ben", lambda wiki: wiki.set_access("ferry", "sales"), "forbidden"),
        ("ben", lambda wiki: wiki.ingest(), "forbidden"),
        ("cat", lambda wiki: wiki.ingest(wiki.root / "raw"), "forbidden"),
        ("cat", lambda wiki: wiki.ingest("no/such/file"), "forbidden"),
    ],
)
def test_an_action_beyond_a_users_rights_is_refused_and_changes_nothing(built_once, user, action, code):
    vault = built_once(build_vault_with_three_users)
    before = vault.files()

    with pytest.raises(CitewikiError) as refusal:
        action(Wiki(vault.root, user=user))

    assert (refusal.value.code, vault.files()) == (code, before)


def test_two_users_save_the_same_question_apart(vault, add_user):
    add_user("ana", "contributor")
    add_user("ben", "contributor", "hr")
    vault.add("ferry.md", FERRY)
    vault.add("secret.md", "# Secret\n\nZorvane carries ninety passengers at night.\n", "--access", "hr")
    question = "How many passengers does Zorvane carry?"

    paths = {user: vault("query", question, "--save", "--user", user)["page"] for user in ("ben", "ana")}

    assert paths["ana"] == paths["ben"]
    assert "ninety" not in vault("show", paths["ana"], "--user", "ana")["markdown"]
    assert "ninety" in vault("show", paths["ben"], "--user", "ben")["markdown"]


def test_a_persons_text_shows_unless_it_leans_on_a_closed_source(vault, add_user):
    add_user("ana")
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    scripted.ingest(vault, vault.source("fuel.md", FUEL), "--access", "hr")
    path = path_of(vault, "Zorvane")
    text = vault.read(path).replace("forty passengers.", "forty (41?) passengers.", 1)
    text = text.replace("# Zorvane\n", "# Zorvane\n\nMy own remark.\n", 1)
    vault.write(path, f"{text}\nSee [[wiki/sources/fuel]] for the rest.\n")
    vault("rebuild")

    shown = vault("show", path, "--user", "ana")["markdown"]

    assert "(41?)" in shown
    assert "My own remark" in shown
    assert "fuel" not in shown


def test_search_by_meaning_leaves_closed_sources_out(vault, add_user, monkeypatch):
    add_user("ana")
    vault.add("boat.md", "# Boat\n\nThe boat is powered by diesel.\n", "--access", "hr")
    vault.add("tickets.md", "# Tickets\n\nTickets cost four euros.\n")
    monkeypatch.delenv("CITEWIKI_LOCAL")
    search = ("search", "What kind of fuel drives the vessel?")

    assert "diesel" in vault(*search).stdout
    assert "diesel" not in vault(*search, "--user", "ana").stdout


def add_survey(vault, year, metres, *options):
    text = f"---\ntitle: Harbour survey\ndate: {year}-05-01\n---\nThe Outer Pier is {metres} metres long.\n"
    return vault.add(f"{year}.md", text, *options, status=None)


def disputed_lengths(vault, user):
    """Return the lengths of the pier that the sides of this user's conflicts give."""
    lengths = set()
    for conflict in vault("conflicts", "--user", user)["conflicts"]:
        for side in conflict["sides"]:
            lengths.add(side["quote"].split()[4])
    return lengths


def test_a_closed_source_takes_no_disagreement_from_outsiders(vault, add_user):
    add_user("out")
    add_user("in", "reader", "hr")
    add_survey(vault, 2020, 120)
    add_survey(vault, 2021, 150)
    before = vault("conflicts", "--user", "out").json
    add_survey(vault, 2022, 170, "--access", "hr")
    assert vault("conflicts", "--user", "out").json == before
    assert disputed_lengths(vault, "out") == {"120", "150"}
    assert disputed_lengths(vault, "in") == {"120", "150", "170"}


def test_closing_one_side_leaves_outsiders_the_others(vault, add_user):
    add_user("out")
    add_survey(vault, 2020, 120)
    add_survey(vault, 2021, 150)
    add_survey(vault, 2022, 170)
    vault("access", "close", "2022.md", "hr")
    assert disputed_lengths(vault, "out") == {"120", "150"}
    assert_sound(vault)


def test_no_task_sees_two_groups(vault, add_user):
    add_user("out")
    conflicts = {"conflicts": [{"group": 1, "question": "How long is it?", "state": "open"}]}

    def write(task_input):
        """It notices a conflict with an old passage too, of which it sees the citation alone."""
        markdown = scripted.write(task_input)["markdown"]
        answers = sorted(set(re.findall(r"metres.*\[@(.*)\]", markdown)))
        return {"markdown": markdown, "conflicts": [{"question": "How long is it?", "answers": answers}]}

    tasks = []
    surveys = (
        ("The Outer Pier is 120 metres long.", ""),
        ("At the Outer Pier, 777 metres were paced out.", "hr"),
        ("Deeds give the Outer Pier 888 metres.", "law"),
        ("The Outer Pier measures 150 metres in length.", ""),
    )
    for year, (text, group) in enumerate(surveys, 2020):
        options = ["--access", group] if group else []
        vault.add(f"{year}.md", text, "--model", "agent", *options, status=None)
        tasks += scripted.answer_all(vault, read=file_under("Outer Pier"), write=write, reconcile=conflicts)
    vault("lint", "--deep", "--model", "agent", status=3)
    tasks += scripted.answer_all(vault, reconcile=conflicts, review={"gaps": ["No width is given."]})
    for task in tasks:
        sent = str(task["input"])
        assert not ("777" in sent and "888" in sent), task["kind"]
    assert disputed_lengths(vault, "out") == {"120", "150"}
    assert "No width" in vault("lint", "--user", "out").stdout

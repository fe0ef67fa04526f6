"""Closing and opening sources, and what a user's own writes may do and tell."""

import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from citewiki import CitewikiError, Wiki
from citewiki.operations.ingest.arguments import Upload
from support import scripted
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


def seen_by(wiki):
    """All but the folder of the vault, and the ids and dates in frontmatter."""
    pages = wiki.pages()
    shown = {
        path: wiki.show(path).partition("\n---\n")[2] for path in ("index", *(own.path for own in pages))
    }
    hits = {name: [hit.location for hit in wiki.search(name)] for name in NAMES}
    return (
        shown,
        pages,
        wiki.claims(),
        {name: sorted(own) for name, own in hits.items()},
        wiki.status().claims,
    )


@settings(max_examples=6, phases=[Phase.generate])
@given(st.lists(_source, min_size=2, max_size=4).filter(lambda own: len({closed for *_, closed in own}) == 2))
def test_an_outsider_sees_the_wiki_that_the_open_sources_alone_would_make(
    new_vault, tmp_path_factory, sources
):
    mixed, bare, inbox = new_vault("--no-git"), new_vault("--no-git"), tmp_path_factory.mktemp("inbox")
    files = {True: [], False: []}
    for number, (name, sentences, is_closed) in enumerate(sources):
        files[is_closed].append(file := inbox / str(number) / f"{name}.md")
        file.parent.mkdir()
        file.write_text(f"# Paper {number}\n\n{' '.join(sentences)}\n", encoding="utf-8")
    for vault, arguments in (
        (mixed, [*files[True], "--access=hr"]),
        (mixed, files[False]),
        (bare, files[False]),
    ):
        vault("config", "model.read", "agent")
        vault("ingest", *arguments, status=3)
        scripted.answer_all(vault)
    for file in files[False]:  # One that repeats a closed source has inherited its group.
        mixed("access", "open", file)
    mixed("users", "add", "ana")

    assert seen_by(Wiki(mixed.root, user="ana")) == seen_by(Wiki(bare.root))


def test_closing_withdraws_what_saw_the_source_and_refresh_writes_it_again(vault, token):
    token("ana")
    scripted.ingest(vault, vault.source("ferry.md", FERRY), vault.source("fuel.md", FUEL))
    prose = "Zorvane carries forty passengers.[^"
    assert prose in vault("show", "Zorvane", "--user", "ana")["markdown"]

    assert "No user is in the group" in vault("access", "close", "fuel", "HR")["warnings"][0]
    closed = vault("show", "Zorvane", "--user", "ana")["markdown"]
    assert (prose in closed, "diesel" in closed, "forty passengers" in closed) == (False, False, True)
    assert [own["access"] for own in vault("access", "list")["sources"]] == ["hr"]

    vault("refresh", "--model", "agent", status=3)
    scripted.answer_all(vault)
    assert prose in vault("show", "Zorvane", "--user", "ana")["markdown"]
    assert_sound(vault)

    vault("access", "open", "fuel")
    assert "diesel" in vault("show", "Zorvane", "--user", "ana")["markdown"]


def test_a_new_version_stays_closed(vault, token):
    token("ana")
    vault.add("ferry.md", FERRY, "--access", "hr")
    vault.add("ferry.md", f"{FERRY}\nZorvane is blue.\n")

    assert vault("search", "Zorvane", "--user", "ana")["hits"] == []


def test_an_upload_meets_a_closed_namesake_as_if_it_were_not_there(new_vault):
    mixed, bare = new_vault("--no-git"), new_vault("--no-git")
    results = []
    mixed.add("ferry.md", FERRY, "--access", "hr")
    for vault in (mixed, bare):
        vault.add("repairs.md", REPAIRS)
        vault("users", "add", "ana", "--role", "contributor")
        results.append(Wiki(vault.root, user="ana").ingest(Upload("../../ferry.md", FERRY.encode())))

    assert results[0] == results[1]
    assert (results[0].sources[0].state, results[0].sources[0].text_path) == ("added", "text/ferry.md")
    assert len(mixed("access", "list")["sources"]) == 1


@pytest.mark.parametrize(
    ("user", "act", "code"),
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
def test_what_a_user_may_not_do(vault, token, user, act, code):
    scripted.ingest(
        vault,
        vault.source("ferry.md", FERRY),
        vault.source("fuel.md", FUEL),
        read={"subjects": [], "claims": []},
    )
    vault("access", "close", "ferry", "hr")
    token(user, *{"ana": ["reviewer", "sales"], "ben": ["reviewer", "hr", "sales"], "cat": ["admin"]}[user])
    before = vault.files()

    with pytest.raises(CitewikiError) as refusal:
        act(Wiki(vault.root, user=user))

    assert (refusal.value.code, vault.files()) == (code, before)


def test_two_users_save_the_same_question_apart(vault, token):
    token("ana", "contributor")
    token("ben", "contributor", "hr")
    vault.add("ferry.md", FERRY)
    vault.add("secret.md", "# Secret\n\nZorvane carries ninety passengers at night.\n", "--access", "hr")
    question = "How many passengers does Zorvane carry?"

    paths = {user: vault("query", question, "--save", "--user", user)["page"] for user in ("ben", "ana")}

    assert paths["ana"] == paths["ben"]
    assert "ninety" not in vault("show", paths["ana"], "--user", "ana")["markdown"]
    assert "ninety" in vault("show", paths["ben"], "--user", "ben")["markdown"]


def test_a_persons_text_shows_unless_it_leans_on_a_closed_source(vault, token):
    token("ana")
    scripted.ingest(vault, vault.source("ferry.md", FERRY))
    scripted.ingest(vault, vault.source("fuel.md", FUEL), "--access", "hr")
    path = path_of(vault, "Zorvane")
    text = vault.read(path).replace("forty passengers.", "forty (41?) passengers.", 1)
    text = text.replace("# Zorvane\n", "# Zorvane\n\nMy own remark.\n", 1)
    vault.write(path, f"{text}\nSee [[wiki/sources/fuel]] for the rest.\n")
    vault("rebuild")

    shown = vault("show", path, "--user", "ana")["markdown"]

    assert [words in shown for words in ("(41?)", "My own remark", "fuel")] == [True, True, False]


def test_search_by_meaning_leaves_closed_sources_out(vault, token, monkeypatch):
    token("ana")
    vault.add("boat.md", "# Boat\n\nThe boat is powered by diesel.\n", "--access", "hr")
    vault.add("tickets.md", "# Tickets\n\nTickets cost four euros.\n")
    monkeypatch.delenv("CITEWIKI_LOCAL")
    asking = ("search", "What kind of fuel drives the vessel?")

    assert "diesel" in vault(*asking).stdout
    assert "diesel" not in vault(*asking, "--user", "ana").stdout


def add_survey(vault, year, metres, *options):
    text = f"---\ntitle: Harbour survey\ndate: {year}-05-01\n---\nThe Outer Pier is {metres} metres long.\n"
    return vault.add(f"{year}.md", text, *options, status=None)


def disputed(vault, user):
    found = vault("conflicts", "--user", user)["conflicts"]
    return {side["quote"].split()[4] for own in found for side in own["sides"]}


def test_a_closed_source_takes_no_disagreement_from_outsiders(vault, token):
    token("out"), token("in", "reader", "hr")
    add_survey(vault, 2020, 120), add_survey(vault, 2021, 150)
    before = vault("conflicts", "--user", "out").json
    add_survey(vault, 2022, 170, "--access", "hr")
    assert vault("conflicts", "--user", "out").json == before
    assert (disputed(vault, "out"), disputed(vault, "in")) == ({"120", "150"}, {"120", "150", "170"})


def test_closing_one_side_leaves_outsiders_the_others(vault, token):
    token("out")
    add_survey(vault, 2020, 120), add_survey(vault, 2021, 150), add_survey(vault, 2022, 170)
    vault("access", "close", "2022.md", "hr")
    assert disputed(vault, "out") == {"120", "150"}
    assert_sound(vault)


def test_no_task_sees_two_groups(vault, token):
    token("out")
    found = {"conflicts": [{"group": 1, "question": "How long is it?", "state": "open"}]}

    def write(given):
        """It notices a conflict with an old passage too, of which it sees the citation alone."""
        markdown = scripted.write(given)["markdown"]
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
        vault.add(f"{year}.md", text, "--model", "agent", *["--access", group] * bool(group), status=None)
        tasks += scripted.answer_all(vault, read=file_under("Outer Pier"), write=write, reconcile=found)
    vault("lint", "--deep", "--model", "agent", status=3)
    tasks += scripted.answer_all(vault, reconcile=found, review={"gaps": ["No width is given."]})
    assert not [own["kind"] for own in tasks if "777" in str(own["input"]) and "888" in str(own["input"])]
    assert disputed(vault, "out") == {"120", "150"}
    assert "No width" in vault("lint", "--user", "out").stdout

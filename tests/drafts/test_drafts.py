"""`text`, `show --draft` and `write`, with the rules as the judge."""

import pytest

from citewiki import Wiki
from support import scripted
from support.markdown import shown

TIMETABLE = "# Crossing\n\nThe crossing takes 25 minutes in calm weather. [@ferry:4]\n"


def test_text_numbers_the_sentences_under_a_key(wiki):
    text = wiki("text", "ferry.md")
    assert [(sentence["n"], sentence["text"]) for sentence in text["sentences"][:2]] == [
        (1, "Zorvane is a ferry that crosses the sound."),
        (2, "Zorvane carries 40 cars."),
    ]
    printed = wiki.plain("text", "Ferry report").stdout
    assert text["key"] in printed
    assert "[2] Zorvane carries 40 cars." in printed
    assert wiki("text", "nothing.md", status=2)["error"]["code"] == "not-found"


def test_a_page_is_saved_with_its_quotes_and_says_that_no_judge_read_it(written_wiki):
    page = written_wiki.page("Zorvane")
    assert "Zorvane is a ferry.[^" in page
    assert "Zorvane is a ferry that crosses the sound." in page
    assert "No judge" in page
    assert "built in 1987" not in page, "the author has seen the cited source's other claims"
    assert "] write | Zorvane" in written_wiki.read("wiki/log.md")
    written_wiki("verify")


def test_a_page_that_cites_all_its_sources_is_not_stale(wiki):
    wiki.submit_to_rules(
        "# Mirlow\n\nMirlow burns oil. [@light:2]\n\n# Ferry report\n\nZorvane is a ferry. [@ferry:1]\n"
    )
    for title in ("Mirlow", "Ferry report"):
        assert "Stale" not in wiki.page(title)
    assert "lighthouse on the cape" not in wiki.page("Mirlow")
    assert "built in 1987" not in wiki.page("Ferry report")


def test_all_problems_come_at_once_and_nothing_is_saved(wiki):
    before = wiki.files()
    draft = (
        "Words before any title.\n\n# Mirlow\n\nMirlow burns oil. [@light:2]\n\n# Zorvane\n\n"
        "Zorvane is a ferry. [@ferry:1]\nZorvane carries 41 cars. [@ferry:2]\nIt is red.\n\n"
        "- Zorvane is old. [@ferry:99]\n- Zorvane is slow. [@nowhere_abcd:1]\n\n"
        "A ferry is a boat. [background]\n"
    )
    result = wiki.submit_to_rules(draft, status=1)
    assert result["accepted"] is False
    assert [(problem["line"], problem["text"]) for problem in result["problems"]] == [
        (1, "Words before any title."),
        (10, "Zorvane carries 41 cars."),
        (11, "It is red."),
        (13, "Zorvane is old."),
        (14, "Zorvane is slow."),
        (16, "A ferry is a boat."),
    ]
    assert wiki.files() == before
    printed = wiki.plain("write", "-", "--judge", "rules", stdin=wiki.with_keys(draft), status=1).stdout
    assert "Zorvane, line 10: “Zorvane carries 41 cars.”" in printed


def test_an_outdated_key_is_refused_with_the_new_one(wiki):
    draft = wiki.with_keys(TIMETABLE)
    wiki.add("ferry.md", "# Ferry report\n\nA new opening. " + (wiki.inbox / "ferry.md").read_text()[16:])
    (problem,) = wiki.submit_to_rules(draft, status=1)["problems"]
    assert wiki.key_of("ferry") in problem["reason"]


def test_a_stale_draft_is_refused_and_one_without_a_hash_is_taken(written_wiki):
    draft = written_wiki.draft("Zorvane")
    written_wiki.submit_to_rules(draft + "\nZorvane is slow in fog. [@ferry:5]\n")
    (problem,) = written_wiki.submit_to_rules(draft, status=1)["problems"]
    assert "has changed" in problem["reason"]
    written_wiki.submit_to_rules("# Zorvane\n\nZorvane was built in 1987. [@ferry:3]\n")
    assert "25 minutes" not in written_wiki.page("Zorvane")
    assert "The crossing takes 25 minutes" in written_wiki.read("wiki/log.md")


def test_the_same_file_twice_changes_nothing(wiki):
    wiki.submit_to_rules(TIMETABLE)
    before = wiki.files()
    assert wiki.submit_to_rules(TIMETABLE)["accepted"]
    assert wiki.files() == before


def test_every_draft_goes_back_unchanged_and_calls_no_judge(written_wiki, tmp_path):
    written_wiki.add(
        "cape.md", "# Cape\n\nMirlow is 30 metres tall. Mirlow is white.\n", "--model", scripted.model()
    )
    written_wiki.add("tall.md", "# Tall\n\nMirlow is 35 metres tall.\n")
    (conflict,) = written_wiki("conflicts")["conflicts"]
    keep = next(side for side in conflict["sides"] if "35" in side["quote"])
    written_wiki("conflicts", "settle", conflict["id"], "--keep", keep["origin"])
    written_wiki.submit_to_rules("# Night crossing\n\nMirlow guides Zorvane, a ferry. [@light:3, ferry:1]\n")
    claim_ids = [claim["id"] for claim in written_wiki("claims")["claims"] if "at night" in claim["quote"]]
    written_wiki("retract", claim_ids[0])
    path = written_wiki.path_of("Zorvane")
    lines = written_wiki.read(path).splitlines(keepends=True)
    written_wiki.write(path, "".join(line for line in lines if not line.startswith("The crossing takes")))
    log = tmp_path / "tasks.jsonl"
    for _ in ("the deletion is only in the file", "it is recorded"):
        before = written_wiki.files()
        drafts = "\n".join(written_wiki.draft(page["path"]) for page in written_wiki("pages")["pages"])
        assert "30 metres" in drafts
        assert written_wiki.submit(drafts, "--model", scripted.model(log=log))["accepted"]
        assert written_wiki.files() == before
        written_wiki("rebuild")
    assert scripted.logged(log) == []
    assert "25 minutes" not in written_wiki.draft("Zorvane")
    written_wiki.submit_to_rules(written_wiki.draft("Zorvane") + "\nZorvane was built in 1987. [@ferry:3]\n")
    assert "25 minutes" not in written_wiki.page("Zorvane")


def test_a_title_may_be_an_alias_a_source_the_overview_a_theme_or_an_answer(wiki):
    wiki("alias", "Zorvane", "Old Lady")
    wiki("steer", "Oil at night", "Say what burns.", "--theme")
    answer = wiki("query", "What does Mirlow burn?", "--save")["page"]
    titles = wiki.titles()
    names = ["Old Lady", "Lighthouse notes", "Overview", "Oil at night", "What does Mirlow burn?"]
    wiki.submit_to_rules("".join(f"# {name}\n\nIn short, Mirlow burns oil. [@light:2]\n\n" for name in names))
    assert wiki.titles() == titles
    wiki.add("more.md", "# More\n\nMirlow is white. Mirlow burns oil all night.\n")
    wiki("refresh", "--model", scripted.model())
    for name in ["Zorvane", *names[1:-1], answer]:
        assert "In short, Mirlow burns oil." in shown(wiki.page(name))


def test_a_source_that_shares_its_title_with_a_subject_has_its_own_draft(wiki):
    wiki.add("code.md", "# Mirlow\n\nMirlow is white.\n")
    wiki.submit_to_rules(wiki.draft("wiki/sources/code.md") + "\nIn short, Mirlow is white. [@code:1]\n")
    assert "In short" in wiki.page("wiki/sources/code.md")
    assert "In short" not in wiki.page("Mirlow")


@pytest.mark.parametrize("page_type", ["concept", "entity", "theme"])
def test_a_new_page_outlives_ingests_and_rebuilds(wiki, page_type):
    options = [] if page_type == "concept" else ["--type", page_type]
    result = wiki.submit_to_rules(TIMETABLE, *options)
    assert "Crossing" in wiki.titles(page_type)
    assert result["pages"]["created"] == [wiki.path_of("Crossing")]
    wiki.add("more.md", "# More\n\nZorvane makes a crossing each hour.\n", "--model", scripted.model())
    wiki("refresh", "--model", scripted.model())
    before = wiki.files()
    wiki("rebuild")
    assert wiki.files() == before
    wiki("users", "add", "rita")
    wiki.add("secret.md", "# Memo\n\nQuillon owns a shipyard.\n", "--access", "sales")
    assert "25 minutes in calm weather.[^" in wiki("show", "Crossing", "--user", "rita")["markdown"]
    clone = type(wiki)(wiki.root.with_name("clone"))
    wiki.git("clone", "--quiet", ".", str(clone.root))
    assert clone.draft("Crossing") == wiki.draft("Crossing")


@pytest.mark.parametrize("cause", ["remove", "edit", "empty draft", "undo"])
def test_a_new_page_goes_with_its_last_passage(wiki, cause):
    wiki.submit_to_rules(TIMETABLE)
    path = wiki.path_of("Crossing")
    if cause == "remove":
        wiki("remove", "ferry.md", "--yes")
    elif cause == "edit":
        wiki.add("ferry.md", "# Ferry report\n\nZorvane is a ferry that crosses the sound.\n")
    elif cause == "empty draft":
        wiki.submit_to_rules("# Crossing\n")
    else:
        wiki("undo")
    assert "Crossing" not in wiki.titles()
    assert not (wiki.root / path).exists()
    wiki("verify")


def test_undo_brings_back_the_earlier_article(written_wiki):
    before = written_wiki.draft("Zorvane")
    written_wiki.submit_to_rules("# Zorvane\n\nZorvane was built in 1987. [@ferry:3]\n")
    written_wiki("undo")
    assert written_wiki.draft("Zorvane") == before


def test_an_unknown_type_is_an_error(wiki):
    assert "concept" in wiki.submit_to_rules(TIMETABLE, "--type", "source", status=2)["error"]["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_may_be_saved_as_people_save_it(wiki, encoding):
    draft = "---\ntags: [boats]\n---\n# Zorvane\n\nZorvane is a ferry – for 40 cars. [@ferry:1-2]\n"
    file = wiki.source("saved.md", wiki.with_keys(draft).replace("\n", "\r\n").encode(encoding))
    assert "tags" in wiki("write", file, "--judge", "rules")["warnings"][0]
    assert "a ferry – for 40 cars." in wiki.page("Zorvane")


def test_frontmatter_may_give_the_title_and_keeps_the_line_numbers(wiki):
    (problem,) = wiki.submit_to_rules("---\ntitle: Zorvane\n---\n\nZorvane is red.\n", status=1)["problems"]
    assert (problem["page"], problem["line"]) == ("Zorvane", 5)


@pytest.mark.parametrize("draft", ["", "Zorvane is a ferry. [@ferry:1]\n", "# Nothing here\n", "# ?\n"])
def test_a_draft_needs_a_title_and_a_passage(wiki, draft):
    assert len(wiki.submit_to_rules(draft, status=1)["problems"]) == 1


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"a " * 2_000_000, "too-large"),
        (b"# A\n\n" + b"- b\n" * 1_001, "too-large"),
        (b"PK\3\4\0\0", "not-text"),
    ],
    ids=["long", "many passages", "binary"],
)
def test_what_is_no_draft_is_an_error(wiki, content, code):
    file = wiki.source("big.md", content)
    assert wiki("write", file, "--judge", "rules", status=2)["error"]["code"] == code


def test_python_has_the_same_three_steps(wiki):
    library = Wiki(wiki.root)
    key = library.text("ferry.md").key
    refused = library.write(f"# Zorvane\n\nZorvane carries 41 cars. [@{key}:2]\n", judge="rules")
    assert (refused.accepted, refused.problems[0].line) == (False, 3)
    file = wiki.source("draft.md", f"# Zorvane\n\nZorvane carries 40 cars. [@{key}:2]\n")
    assert library.write(file, judge="rules").accepted
    assert library.show("Zorvane", draft=True).endswith(f"Zorvane carries 40 cars. [@{key}:2]\n")


def test_a_write_shows_among_the_changes(wiki):
    wiki.submit_to_rules(
        TIMETABLE + "\nSo the crossing is slower in fog than in calm weather. [~ferry:4-5]\n"
    )
    assert "Crossing" in wiki("changes", "--since", "1d").stdout
    wiki("digest")


def test_an_edit_beside_a_substitute_quote_and_an_edited_line_keeps_both(written_wiki):
    written_wiki.submit_to_rules(
        written_wiki.draft("Zorvane") + "\nMirlow guides Zorvane, built in 1987. [@light:3, ferry:3]\n"
    )
    written_wiki("remove", "light.md", "--yes")
    path = written_wiki.path_of("Zorvane")
    written_wiki.write(
        path,
        written_wiki.read(path).replace(
            "The crossing takes 25 minutes in calm weather.[^", "Allow half an hour.[^"
        ),
    )
    draft = written_wiki.draft("Zorvane")
    assert "Zorvane was built in 1987. [@" in draft
    written_wiki.submit_to_rules(draft.rstrip() + " Zorvane is slow in fog. [@ferry:5]\n")
    page = written_wiki.page("Zorvane")
    assert "Allow half an hour." in page
    assert "Stale" not in page
    assert "Zorvane was built in 1987.[^" in page
    assert "Zorvane is slow in fog.[^" in page

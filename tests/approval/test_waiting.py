"""What waits, and what never does."""

import json

import pytest

from citewiki import CitewikiError, Wiki
from support import scripted

REFIT = "# Refit\n\nZorvane got a new engine in the spring. Zorvane now burns gas.\n"
BAKERY = "# Oakum Bakery\n\nOakum Bakery is a shop by the church. Oakum Bakery sells rye bread.\n"


def added(shown, path="wiki/entities/Zorvane.md"):
    (page,) = [own for own in shown["pages"] if own["path"] == path]
    return [line for line in page["lines"] if line["change"] == "added"]


def test_a_commit_waits_whole_and_lands_once_another_person_approves(guarded):
    before = guarded.files()
    held = guarded.add("refit.md", REFIT, status=3)
    assert (held["pending"], [own["state"] for own in held["sources"]]) == ("review", ["pending"])
    assert guarded.files() == before
    assert not guarded("search", "engine")["hits"]
    assert guarded("status")["proposals"] == held["proposals"]

    shown = guarded.review("show", *held["proposals"])
    assert any("new engine" in line["text"] for line in added(shown))
    assert guarded("review", "approve", shown["id"], status=2)["error"]["code"] == "forbidden"
    assert guarded.review("approve", shown["id"], user="carl", status=2)["error"]["code"] == "forbidden"

    assert "wiki/entities/Zorvane.md" in guarded.approve()["pages"]["updated"]
    assert "new engine" in guarded.page("Zorvane")
    landed, approval = guarded("audit")["entries"][-2:]
    assert (landed["kind"], landed["by"]) == ("ingest", *shown["authors"])
    assert (approval["kind"], approval["by"]) == ("approve", "rita")
    assert guarded("verify")["ok"]
    assert not any(guarded("rebuild")["pages"].values())
    assert not guarded.files(".citewiki/proposals")
    assert not guarded.git("status", "--porcelain", "wiki", "ledger", "text")


def test_the_other_sources_of_a_batch_go_on_and_overtake_nothing(guarded):
    guarded.write("raw/refit.md", REFIT)
    guarded.write("raw/bakery.md", BAKERY)
    held = guarded("ingest", status=3)
    assert {own["origin"]: own["state"] for own in held["sources"]} == {
        "raw/bakery.md": "added",
        "raw/refit.md": "pending",
    }
    assert guarded("ingest", status=3)["proposals"] == held["proposals"] == guarded.waiting()
    guarded.add("kiln.md", "# Tarn Kiln\n\nTarn Kiln is an oven on the moor. Tarn Kiln fires bricks.\n")
    guarded.approve_shown(*held["proposals"])


@pytest.mark.parametrize(
    "words",
    [
        ("rename", "Zorvane", "Old Zorvane"),
        ("alias", "Zorvane", "The Old Tub"),
        ("merge", "Mirlow", "Zorvane"),
        ("merge", "Zorvane", "Mirlow"),
        ("retract", "Zorvane carries forty cars"),
        ("mark", "zorvane", "--superseded"),
        ("compare", "Zorvane", "Mirlow"),
        ("remember", "Zorvane was late twice this week."),
        ("query", "What does Zorvane carry?", "--save"),
        ("steer", "Zorvane", "Be brief.", "--model", scripted.model()),
        ("refresh", "--model", scripted.model()),
    ],
    ids=lambda words: words[0],
)
def test_each_command_waits_and_then_needs_no_model_to_land(guarded, words):
    before, page = guarded.knowledge(), guarded.page("Zorvane")
    guarded(*words, status=3)
    assert guarded.knowledge() == before
    guarded.approve()
    assert guarded.page("Zorvane") != page
    assert not guarded.waiting()
    assert guarded("verify")["ok"]


def test_settling_and_undoing_wait(guarded):
    guarded.add("count.md", "# Count\n\nZorvane carries sixty cars.\n", status=3)
    guarded.approve()
    (conflict,) = guarded("conflicts")["conflicts"]
    for words, state in (
        (("conflicts", "settle", conflict["id"], "--keep", "count"), "settled"),
        (("undo",), "possible"),
    ):
        guarded(*words, status=3)
        assert guarded("conflicts")["conflicts"][0]["state"] != state
        guarded.approve()
        assert guarded("conflicts")["conflicts"][0]["state"] == state


def test_an_agents_work_waits_with_its_quotes_and_outlives_cancel(guarded):
    guarded.add("refit.md", REFIT, "--model", "agent", status=3)
    while task := guarded("tasks", "next", status=None)["task"]:
        guarded.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task)))
    guarded("tasks", "cancel")
    quotes = [
        own["quote"] for line in added(guarded.review("show", *guarded.waiting())) for own in line["quotes"]
    ]
    assert "Zorvane now burns gas." in quotes
    guarded.approve()
    assert "burns gas" in guarded.page("Zorvane")


def test_a_change_of_one_sign_in_a_block_of_code_waits(guarded):
    def propose(name, code):
        def write(given):
            (old,) = (page["markdown"] for page in given["pages"] if page["title"] == "Zorvane")
            first = f"# Zorvane\n\nThe load: [~{scripted.cite(given, 'Zorvane')}]\n```\nload = cars\n```"
            return {"markdown": (old or first).replace("load = cars", code)}

        guarded.add(name, f"Zorvane is named in {name}.", "--model", "agent", status=3)
        while task := guarded("tasks", "next", status=None)["task"]:
            reply = json.dumps(scripted.reply(task, write=write))
            guarded.plain("tasks", "submit", task["id"], "-", stdin=reply)

    guarded.require("[]")
    propose("first.md", "load = cars")
    guarded.require()
    propose("second.md", "load = *cars")
    assert "load = *cars" not in guarded.page("Zorvane")
    lines = added(guarded.review("show", *guarded.waiting()))
    assert "```\nload = *cars\n```" in [line["text"] for line in lines]


def test_a_watched_folder_waits(guarded):
    guarded.write("raw/refit.md", REFIT)
    batches = Wiki(guarded.root).watch(settle=0)
    assert next(batches).proposals == guarded.waiting() != []


def test_removing_erasing_and_closing_never_wait(guarded):
    guarded.require('"all"')
    guarded("access", "close", "mirlow", "hr")
    guarded.add(
        "zorvane.md", "# Zorvane\n\nZorvane is a ferry that is for sale.\n", "--access", "hr", status=3
    )
    assert len(guarded("access", "list")["sources"]) == 2
    guarded("remove", "zorvane")
    guarded("remove", "mirlow", "--erase")
    assert not guarded("claims")["claims"]
    assert not guarded.waiting()


@pytest.mark.parametrize(
    ("pages", "status"),
    [
        ('"zorvane"', 3),
        ('["entities/"]', 3),
        ('["wiki/entities/Z*"]', 3),
        ('["type:source"]', 3),
        ("true", 3),
        ('["Mirlow", "queries"]', 0),
        ("[]", 0),
        ("7", 2),
    ],
)
def test_the_setting_names_pages(guarded, pages, status):
    guarded.require(pages)
    guarded.add("refit.md", REFIT, status=status)


def test_lint_names_a_page_in_the_setting_that_does_not_exist(guarded):
    guarded.require('["Zorvane", "Zorvain"]')
    findings = [own for own in guarded("lint")["findings"] if own["code"] == "ignored-setting"]
    assert ["Zorvain" in own["message"] for own in findings] == [True]


def test_python_raises_where_there_is_no_outcome(guarded):
    with pytest.raises(CitewikiError) as held:
        Wiki(guarded.root).rename("Zorvane", "Old Zorvane")
    assert held.value.code == "awaits-approval"


def test_one_person_notices_nothing(vault):
    assert (
        "review"
        not in vault.plain("ingest", vault.source("refit.md", REFIT)).stdout + vault.plain("status").stdout
    )
    assert not (vault.root / ".citewiki/proposals").exists()


def test_a_correction_waits(guarded, tmp_path):
    guarded("correct", "Zorvane", "Say it has room.", "--model", "agent", status=3)
    citation = scripted.cite(guarded("tasks", "next")["task"]["input"], "forty")
    guarded("tasks", "cancel")
    reply = {"write": {"markdown": f"# Zorvane\n\nZorvane has room for forty cars. [@{citation}]"}}
    (replies := tmp_path / "replies.json").write_text(json.dumps(reply))
    held = guarded(
        "correct", "Zorvane", "Say it has room.", "--model", scripted.model(replies=replies), status=3
    )
    assert not held["applied"] and "has room" not in guarded.page("Zorvane")
    guarded.approve()
    assert "has room" in guarded.page("Zorvane")


def test_refresh_holds_a_changed_origin_and_a_renewed_answer(guarded):
    guarded.require("[]")
    answer = guarded("query", "What does Zorvane carry?", "--save")["page"]
    guarded.add("refit.md", REFIT)
    guarded.require('["Mirlow", "queries"]')
    guarded.source("mirlow.md", "# Mirlow\n\nMirlow is a lighthouse on the cape. Mirlow burns wax.\n")
    before = guarded.read(answer), guarded.page("Mirlow")
    assert len(guarded("refresh", status=3)["proposals"]) == 2
    assert (guarded.read(answer), guarded.page("Mirlow")) == before
    while guarded.waiting():
        guarded.approve()
    assert "burns wax" in guarded.page("Mirlow") and "Stale" not in guarded.read(answer)


def test_a_source_that_is_named_again_is_judged_alone(guarded):
    guarded.require('"all"')
    guarded.write("raw/refit.md", REFIT)
    guarded.write("raw/bakery.md", BAKERY)
    assert len(guarded("ingest", status=3)["proposals"]) == 1
    guarded.approve_shown(*guarded("ingest", "raw/bakery.md", status=3)["proposals"])
    assert [own["titles"] for own in guarded("review")["proposals"]] == [["Refit"]]
    guarded.approve()
    assert guarded("ingest")["pending"] is None

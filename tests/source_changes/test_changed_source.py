"""A source changes after its ingest, and the pages follow."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from support import scripted
from support.sample_sources import FUEL, assert_sound

SURVEY = "# Zorvane\n\nZorvane carries {0} passengers on each crossing. Zorvane was built of oak.\n"
QUESTION = "How many passengers does Zorvane carry?"


def pages_holding(vault, word):
    return [
        path for path in vault.files("wiki", "text") if word in vault.read(path) and path != "wiki/log.md"
    ]


def test_the_old_figure_is_on_no_page_and_the_log_says_what_changed(vault):
    scripted.ingest(vault, vault.source("survey.md", SURVEY.format(120)))
    vault("config", "model", "builtin")
    vault.add("rival.md", SURVEY.format(90))
    saved = vault("query", QUESTION, "--save")["page"]
    assert vault("conflicts")["conflicts"]
    assert {saved, "wiki/sources/survey.md", "wiki/more/index (conflicts).md"} <= set(
        pages_holding(vault, " 120 ")
    )

    scripted.ingest(vault, vault.source("survey.md", SURVEY.format(150)))

    assert pages_holding(vault, " 120 ") == []
    last_entry = vault.read("wiki/log.md").rpartition("## ")[2]
    assert "carries 120 passengers on each crossing.” is now “Zorvane carries 150" in last_entry
    assert any(b"120" in data for data in vault.files("raw").values())
    assert "Stale:" in vault.read(saved)
    vault("refresh", "--model", "builtin")
    assert "Stale:" not in vault.read(saved)
    assert " 150 " in vault.read(saved)
    assert_sound(vault)


def test_only_the_changed_part_is_read_again(vault):
    filler = "nothing else of note was seen from the deck on day {0} of week {1} in that long grey season."
    blocks = []
    for week in range(20):
        blocks.append(f"## week {week}")
        blocks += [filler.format(day, week) for day in range(30)]
    text = "\n\n".join(blocks)

    def count_reads(text):
        tasks = scripted.ingest(vault, vault.source("diary.md", text))
        return sum(task["kind"] == "read" for task in tasks)

    assert count_reads(text) > 3
    assert count_reads(text.replace("day 7 of week 9 ", "day 8 of week 9 ")) == 1


def test_refresh_looks_at_files_and_addresses_again(vault):
    for name in ("file.md", "served.md", "lost.md", ".hidden/private.md"):
        vault.source(name, SURVEY.format(120).replace("Zorvane", name.strip(".").title()[:4] + "ane"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=vault.inbox)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        files = (vault.inbox / name for name in ("file.md", "lost.md", ".hidden/private.md"))
        vault(
            "ingest",
            *files,
            f"http://127.0.0.1:{server.server_port}/served.md",
            vault.source("fuel.md", FUEL),
        )
        vault("remove", "fuel.md")
        assert not any(vault("refresh")["pages"].values())
        for name in ("file.md", "served.md", ".hidden/private.md"):
            vault.source(name, (vault.inbox / name).read_text().replace("120", "150"))
        (vault.inbox / "lost.md").unlink()
        warnings = " ".join(vault("refresh")["warnings"])
        server.shutdown()

    texts = {path for path in pages_holding(vault, " 120 ") if path.startswith("text/")}
    assert texts == {"text/lost.md", "text/private.md"}
    assert all(
        words in warnings for words in ("lost.md is gone", "private.md is hidden", "served.md has changed")
    )
    assert pages_holding(vault, "diesel") == []
    assert "served.md stays as it was" in " ".join(vault("refresh")["warnings"])
    assert_sound(vault)


def test_an_agents_refresh_takes_in_a_change_and_renews_saved_answers(vault):
    scripted.ingest(vault, vault.source("mill.md", "Ostrel Mill grinds 75 tonnes. Ostrel Mill is red."))
    path = vault("query", "How many tonnes does Ostrel Mill grind?", "--save")["page"]
    vault.source("mill.md", "Ostrel Mill grinds 90 tonnes. Ostrel Mill is red.")
    vault("refresh", "--model", "agent", status=3)
    scripted.answer_all(vault)
    assert "grinds 90 tonnes.[^" in vault.read(path)
    assert "Stale" not in vault.read(path)

"""Shared prose is written from open claims, and a group's apart. The model is scripted."""

import json
import re

from support.scripted_provider import replying, source
from support.scripted_sources import OFFER, TRIAL, file_under

CLOSED = source("Board minutes", "The flywheel was sold to a broker, says zebrafish.")
CLOSED_ACCESS = ("--access", "board")


def guests_page(vault):
    return vault("show", "Flywheel", "--user", "guest")["markdown"]


def test_no_task_for_shared_prose_sees_a_closed_source_and_neither_writer_drops_the_others(vault, model):
    vault("users", "add", "guest", "--role", "reader")
    model.ingest(vault, TRIAL)
    replacement = "# Flywheel [replace]\n\n## The sale\n\nIt was sold, says zebrafish. [@{zebrafish}]"
    run = model.ingest(vault, CLOSED, options=CLOSED_ACCESS, write=replying(replacement))
    assert run.offered("Flywheel")["locked"] == "every passage"
    assert "45 seconds.[^" in guests_page(vault)
    assert "45 seconds.[^" in vault.page("Flywheel")

    run = model.ingest(
        vault, OFFER, write=replying("# Flywheel [replace]\n\nIt left little margin. [@{margin}]")
    )
    assert run.writes
    assert not re.search("zebrafish|The sale|minutes_", json.dumps(run.inputs("write") + run.inputs("check")))
    assert "little margin.[^" in guests_page(vault)
    assert not re.search("zebrafish|The sale", guests_page(vault))
    assert "## The sale\n\nIt was sold, says zebrafish.[^" in vault.page("Flywheel")


def test_a_citation_of_a_closed_source_is_refused_as_if_the_source_did_not_exist(new_vault, vault, model):
    key = model.ingest(vault, CLOSED, options=CLOSED_ACCESS).writes[0]["sources"][0]["key"]
    write = replying(f"# Flywheel\n\nIt was sold. [@{key}:2]")
    refused = model.ingest(vault, TRIAL, write=write).left_out
    assert refused == model.ingest(new_vault("--no-git"), TRIAL, write=write).left_out
    assert list(refused) == ["It was sold."]


def test_what_a_groups_writer_says_of_open_sources_is_closed_too(vault, model):
    vault("users", "add", "guest", "--role", "reader")
    model.ingest(vault, TRIAL)

    def markdown(task_input):
        citation = re.search(r"\[@(\w+:3)\]", str(task_input["pages"]))[1]
        flywheel = f"# Flywheel\n\n## Why it went\n\nIt was too brief. [~{citation}]"
        return f"{flywheel}\n\n# Exits\n\nSell. [~{citation}]"

    model.ingest(vault, CLOSED, options=CLOSED_ACCESS, write=replying(markdown))
    assert "too brief.[^" in vault.page("Flywheel")
    assert vault.titles("theme") == {"Exits"}
    assert not re.search("too brief|Why it went|Exits", guests_page(vault))
    assert "Exits" not in vault("pages", "--user", "guest").stdout


def test_pages_on_another_matter_do_not_go_with_a_source_that_only_the_overview_draws_on(vault, model):
    model.ingest(vault, TRIAL, write=replying("# Overview\n\nA flywheel was tried. [@{45 seconds}]"))
    ferry = source("Ferry timetable", "The ferry leaves the harbour at noon.")
    run = model.ingest(
        vault, ferry, read=file_under("Ferry"), write=replying("# Ferry\n\nIt sails at noon. [@{at noon}]")
    )
    tasks = {}
    for task_input in run.writes:
        titles = frozenset(page["title"] for page in task_input["pages"])
        tasks[titles] = task_input
    assert set(tasks) == {frozenset({"Ferry timetable", "Ferry"}), frozenset({"Overview"})}
    assert "at noon" in json.dumps(tasks[frozenset({"Overview"})]["sources"])

    vault("remove", "Flywheel trial", "--erase")
    assert "It sails at noon.[^" in vault.page("Ferry")

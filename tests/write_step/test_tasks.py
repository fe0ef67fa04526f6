"""What a writer is sent: which pages, which sentences, and how often. The model is scripted."""

import json
import os
import re
import shutil
from itertools import product

from support import scripted
from support.cli_driver import Driver
from support.scripted_provider import replying, source
from support.scripted_sources import OFFER, TRIAL, body, file_under

RESERVE = file_under("Reserve")
SILENT = {"markdown": ""}


def long_report(title, topics, count=35):
    sections = []
    for topic in topics:
        lines = [f"{title} logs {topic} event number {number}." for number in range(1, count + 1)]
        sections.append("\n\n".join([f"## On {topic}", *lines]))
    return source(title, "\n\n".join(sections))


def page_titles(task_input):
    return {page["title"] for page in task_input["pages"]}


def test_one_task_covers_the_pages_that_a_source_touches_and_shows_the_source_once(vault, model):
    run = model.ingest(vault, OFFER)
    assert [task["kind"] for task in run.tasks if task["kind"] != "link"] == ["read", "write", "check"]
    (task_input,) = run.writes
    assert page_titles(task_input) == {"Battery offer", "Battery", "Flywheel", "Overview"}
    assert {page["markdown"] for page in task_input["pages"]} == {""}
    (shown,) = task_input["sources"]
    assert shown["title"] == "Battery offer"
    assert "[3] The battery holds full power for 30 minutes. [4] Spare modules" in shown["text"]
    assert json.dumps(task_input).count("30 minutes") == 1


def test_the_smallest_replies_make_a_page(vault, model):
    def write(task_input):
        return {"markdown": f"# Flywheel\n\nIt runs for 45 seconds. [@{task_input['sources'][0]['key']}:3]\n"}

    run = model.ingest(vault, TRIAL, write=write, check={"unsupported": []})
    assert [(statement["id"], statement["text"]) for statement in run.statements] == [
        ("s1", "It runs for 45 seconds.")
    ]
    assert "It runs for 45 seconds.[^" in vault.page("Flywheel")


def test_any_sentence_can_be_cited_though_no_claim_holds_it(vault, model):
    read = {"subjects": [{"name": "Flywheel"}], "claims": [{"sentences": [3], "about": ["Flywheel"]}]}
    model.ingest(vault, TRIAL, read=read, write=replying("# Flywheel\n\nA spare took 47 days. [@{47 days}]"))
    assert "A spare took 47 days.[^" in vault.page("Flywheel")
    assert "The spare bearing took 47 days to arrive." in vault.page("Flywheel")
    assert vault("verify")["ok"]


def test_a_source_that_is_too_long_comes_as_the_sections_around_its_claims(vault, model):
    filler = "The tide came in and went out again over the long grey sands of the bay, as it does. " * 9
    sections = [f"## Day {day}\n\n" + "\n\n".join([f"On day {day}: {filler}"] * 8) for day in range(30)]
    sections[17] = "## Works\n\nThe shed was opened.\n\nThe flywheel was greased.\n\nThe shed was locked."

    def read(task_input):
        numbers = [sentence["n"] for sentence in task_input["sentences"] if "flywheel" in sentence["text"]]
        claims = [{"sentences": [number], "about": ["Flywheel"]} for number in numbers]
        return {"subjects": [{"name": "Flywheel"}] if claims else [], "claims": claims}

    (task_input,) = model.ingest(vault, source("Diary", "\n\n".join(sections)), read=read).writes
    assert list(scripted.sentences(task_input).values()) == [
        "The shed was opened.",
        "The flywheel was greased.",
        "The shed was locked.",
    ]
    assert "# Works" in task_input["sources"][0]["text"]


def test_a_batch_gives_each_page_one_writer_who_sees_all_its_news(vault, model):
    places = [f"Station{first}{second}" for first, second in product("abcde", "abcdefgh")]
    texts = []
    for season in ("Spring", "Autumn"):
        lines = [f"{place} logs {season} gust {number}." for place, number in product(places, range(4))]
        texts.append(source(season, "\n\n".join(lines)))
    run = model.ingest(vault, *texts, read=file_under(*places), write=SILENT)
    offered = []
    for task_input in run.writes:
        offered += page_titles(task_input)
    assert len(run.writes) > 1
    assert len(offered) == len(set(offered))
    for task_input in run.writes:
        shown = scripted.sentences(task_input)
        for page in task_input["pages"]:
            if page["title"] in places:
                assert len([shown[citation] for citation in scripted.new_citations(page)]) == 8
    assert set(places) <= set(offered)


def test_the_quotes_of_old_passages_are_not_sent_again(vault, model):
    pages = "# Flywheel\n\nIts bearing rusted. [@{salt air}]\n\n# Overview\n\nRust is a risk. [~{salt air}]"
    model.ingest(vault, TRIAL, write=replying(pages))
    run = model.ingest(vault, OFFER)
    assert re.search(r"Its bearing rusted\. \[@flywheel\w*:4\]", run.offered("Flywheel")["markdown"])
    assert "salt air" not in json.dumps(run.inputs("write") + run.inputs("check"))


def test_a_judge_sees_each_quote_once(vault, model):
    page = "# Flywheel\n\nIts bearing rusted. [@{salt air}]\n\nThat is why it failed. [@{salt air}]"
    (task_input,) = model.ingest(vault, TRIAL, write=replying(page)).inputs("check")
    assert len(task_input["statements"]) == 2
    assert json.dumps(task_input).count("salt air") == 1
    assert "47 days" not in json.dumps(task_input)


def test_a_writer_may_ask_once_for_searches_and_sections(vault, model):
    model.ingest(
        vault,
        source("Stock", "Spare modules are kept on the island."),
        read=file_under("Battery"),
        write=SILENT,
    )

    def write(task_input):
        if "more" not in task_input:
            return {"more": {"search": ["spare modules island"]}}
        page = "# Flywheel\n\nSpares are at hand. [~{47 days}, {Spare modules}]"
        return {"markdown": scripted.resolved(task_input, page), "more": {"search": ["again"]}}

    first, second = model.ingest(vault, TRIAL, read=file_under("Flywheel"), write=write).writes
    assert "Spare modules" not in json.dumps(first)
    assert json.dumps(second).startswith(json.dumps(first)[:-1])
    assert "47 days" not in json.dumps(second["more"])
    assert "Spares are at hand.[^" in vault.page("Flywheel")


def test_a_writer_can_read_the_sentences_around_an_old_passage(vault, model):
    model.ingest(vault, TRIAL, write=replying("# Flywheel\n\nIts bearing rusted. [@{salt air}]"))

    def write(task_input):
        if "more" not in task_input:
            key = re.search(r"\[@(\w+):4\]", json.dumps(task_input["pages"]))[1]
            return {"more": {"read": [f"{key}:4-99", "nosuch_key:1"]}}
        return replying("# Flywheel\n\n## Spares\n\nOne took 47 days. [@{47 days}]")(task_input)

    _, second = model.ingest(vault, OFFER, write=write).writes
    assert "45 seconds" not in json.dumps(second["more"])
    assert "One took 47 days.[^" in vault.page("Flywheel")


def test_a_sources_own_numbers_in_brackets_are_no_sentence_numbers(vault, model):
    text = source("Paper", "The flywheel is old [2] and heavy. The flywheel reads `rpm[1]` at noon.")
    run = model.ingest(
        vault, text, write=replying("# Flywheel\n\nIt reads `rpm⟦1⟧`, as ⟦2⟧ says. [@{is old}, {at noon}]")
    )
    for task_input in (*run.writes, *run.inputs("check")):
        assert re.findall(r"\[\d+\]", task_input["sources"][0]["text"]) in (
            ["[1]", "[2]", "[3]"],
            ["[2]", "[3]"],
        )
    assert r"It reads `rpm[1]`, as \[2\] says.[^" in vault.page("Flywheel")


def test_an_outdated_key_is_refused(vault, model):
    key = model.ingest(vault, TRIAL, write=SILENT).writes[0]["sources"][0]["key"]
    edited = TRIAL.replace("The flywheel holds", "The flywheel is grey. The flywheel holds")
    run = model.ingest(vault, edited, write=replying(f"# Flywheel\n\nThe flywheel is grey. [@{key}:1]"))
    assert "outdated" in run.left_out["The flywheel is grey."]


def test_sources_with_like_titles_and_the_same_words_have_keys_of_their_own(vault, model):
    paths = [
        vault.source(f"{week}.md", f"# Weekly report {week}\n\nThe flywheel ran well.\n")
        for week in ("one", "two")
    ]
    (task_input,) = model.run(vault, "ingest", *paths).writes
    assert len({shown["key"] for shown in task_input["sources"]}) == 2
    for week in ("one", "two"):
        page = vault.page(f"Weekly report {week}")
        assert set(re.findall(r"\]: .*?\[\[text/(\w+)#", page)) == {week}


def test_little_news_on_a_busy_page_shows_the_writer_a_bounded_part_and_keeps_the_rest(vault, model):
    def write(task_input):
        blocks = ["# Reserve"]
        for topic in ("wind", "load"):
            blocks.append(f"## On {topic}")
            for citation, text in scripted.sentences(task_input).items():
                if topic in text:
                    blocks.append(f"{text} {'That was noted in the usual way. ' * 8}[@{citation}]")
        return {"markdown": "\n\n".join(blocks)}

    model.ingest(vault, long_report("Spring", ["wind", "load"], 60), read=RESERVE, write=write)
    shown = model.ingest(vault, long_report("Autumn", ["load"], 1), read=RESERVE).offered("Reserve")[
        "markdown"
    ]
    assert len(shown) < 20_000
    assert shown.count("logs load") > 30
    pages = b"".join(data for path, data in vault.files("wiki").items() if "Reserve" in path).decode()
    for number in range(1, 61):
        assert f"wind event number {number}. That" in pages
        assert f"load event number {number}. That" in pages
    assert " logs load event number 1.[^" in pages


def test_what_a_cap_leaves_is_reported_and_written_by_refresh(vault, model):
    run = model.ingest(vault, long_report("Year", ["wind"], 170), read=RESERVE, write=SILENT)
    assert run.result["warnings"][0].startswith("10 claims")
    first = set(scripted.new_citations(run.offered("Reserve")))
    assert len(first) == 160
    run = model.run(vault, "refresh", read=RESERVE)
    assert len(set(scripted.new_citations(run.offered("Reserve"))) - first) == 10
    assert model.run(vault, "refresh", read=RESERVE).tasks == []


def test_the_overview_is_written_with_the_pages(vault, model):
    page = "# Overview\n\nThis wiki covers a flywheel. [@{45 seconds}]"
    model.ingest(vault, TRIAL, OFFER, write=replying(page))
    assert "This wiki covers a [[wiki/concepts/Flywheel|flywheel]]." in vault.read("wiki/overview.md")


def test_builtin_keeps_a_models_passages_and_shows_what_no_writer_has_seen(vault, model):
    model.ingest(vault, TRIAL, write=replying("# Flywheel\n\nIt runs for 45 seconds. [@{45 seconds}]"))
    assert "salt air" not in vault.page("Flywheel")
    assert [
        claim for claim in vault("claims", "--page", "Flywheel")["claims"] if "salt air" in claim["quote"]
    ]
    vault.add("note.md", "# Flywheel\n\nThe flywheel is a rotor that weighs four tonnes.\n")
    assert "It runs for 45 seconds." in body(vault, "Flywheel")
    assert "Stale" in vault.page("Flywheel")
    assert "weighs four tonnes" in vault.page("Flywheel")
    assert "salt air" not in vault.page("Flywheel")


def test_another_process_plans_the_very_same_tasks(vault, model):
    """A task that differed would be paid for twice. Each process orders its sets in another way."""
    read = file_under("Flywheel", "Battery", "Island", "Bearing", "Operator")
    model.ingest(vault, TRIAL, OFFER, read=read)
    later = (
        "The flywheel holds full power for 50 seconds. The battery and the bearing are on the island. "
        "The operator greased the bearing of the flywheel."
    )
    pages = (
        "# Flywheel\n\n## Care\n\nOlsen of Acme and Berg did not grease `rotor` in Tromsø. [@{greased}]\n\n"
        "It lasts 7 or 8 or 9 seconds. [@{50 seconds}]\n\n# Upkeep\n\nCare matters. [~{greased}, {island}]"
    )
    write = replying(pages, repair="# Flywheel\n\nIt lasts 50 seconds. [@{50 seconds}]")
    path = vault.source("later.md", later)
    prompts = []

    def script(call):
        prompts.append(call.turns[0])
        return scripted.reply({"kind": call.kind, "input": call.input}, read=read, write=write)

    model.server.script = script
    inputs = []
    for seed in ("1", "2"):
        copy = Driver(shutil.copytree(vault.root, vault.root.with_name(f"copy{seed}")))
        options = model.server.options("openai")
        process = copy.spawn("ingest", path, *options, env=os.environ | {"PYTHONHASHSEED": seed})
        _, errors = process.communicate()
        assert process.returncode == 0, errors
        inputs.append((sorted(prompts), set(copy.files("ledger/replies"))))
        assert len(prompts) == len(set(prompts)) >= 5
        prompts.clear()
    assert inputs[0] == inputs[1]

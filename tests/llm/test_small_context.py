"""A model with a small context gets its `write` and `check` tasks in pieces."""

import json

import pytest

from support import scripted
from support.provider_server import Rejected
from support.scripted_provider import ScriptedProvider, source
from support.scripted_sources import body, file_under

READ = file_under("Reserve")


def gust_log(title, separator, count=40):
    lines = [f"The reserve met gust number {number} in the {title.lower()}time." for number in range(count)]
    return source(title, f"## Calls\n\n{separator.join(lines)}")


def with_context_limit(characters, reply):
    """Return an override that rejects each input which is longer than this."""

    def limited_reply(task_input):
        if len(json.dumps(task_input)) > characters:
            return Rejected("long")
        return reply(task_input)

    return limited_reply


@pytest.mark.parametrize("separator", ["\n\n", " "], ids=["paragraphs", "one paragraph"])
def test_a_source_that_is_too_long_for_even_one_page_is_written_whole(vault, server, separator):
    model = ScriptedProvider(server)
    model.ingest(vault, gust_log("Spring", separator, 3), read=READ)
    run = model.ingest(
        vault,
        gust_log("Autumn", separator),
        read=READ,
        write=with_context_limit(1_600, scripted.write),
        check=with_context_limit(1_600, scripted.check),
    )
    assert run.result["failed_pages"] == []
    assert run.left_out == {}
    for task_input in run.writes:
        for source_part in task_input["sources"]:
            assert "# Calls\n" in source_part["text"]
    page = body(vault, "Reserve")
    for title, count in (("Spring", 3), ("Autumn", 40)):
        for number in range(count):
            assert page.count(f"The reserve met gust number {number} in the {title.lower()}time.[^") == 1


def test_each_part_keeps_the_header_of_a_table_and_whole_code(vault, server):
    rows = "\n".join(f"| Gust{number} | {number} |" for number in range(30))
    code = "```\n# call it up\nreserve.start()\n# done\n```"
    text = source(
        "Log", f"## Calls\n\n| Name | Knots |\n|---|---|\n{rows}\n\n{code}\n\n## End\n\nIt is over."
    )
    run = ScriptedProvider(server).ingest(
        vault, text, read=READ, write=with_context_limit(700, scripted.write)
    )
    assert run.result["failed_pages"] == []
    all_sentences = scripted.sentences(run.writes[0])
    for task_input in run.writes:
        assert scripted.sentences(task_input).items() <= all_sentences.items()
        for source_part in task_input["sources"]:
            assert "Gust" not in source_part["text"] or "Name | Knots" in source_part["text"]


def test_a_repair_that_is_too_long_is_split_by_page(vault, server):
    def write(task_input):
        if "problems" not in task_input:
            return {
                "markdown": scripted.write(task_input)["markdown"].replace("gust number", "gust 777 number")
            }
        if len(task_input["pages"]) > 1:
            return Rejected("long")
        (page,) = task_input["pages"]
        assert {problem["page"] for problem in task_input["problems"]} == {page["title"]}
        return {"markdown": page["markdown"].replace("777 ", "") if task_input["sources"] else ""}

    run = ScriptedProvider(server).ingest(vault, gust_log("Spring", "\n\n", 3), read=READ, write=write)
    assert len(run.repairs) > 1
    assert run.left_out == {}


def test_a_page_that_fits_in_no_way_is_reported_and_keeps_its_quotes(vault, server):
    model = ScriptedProvider(server)
    run = model.ingest(vault, gust_log("Spring", "\n\n", 3), read=READ, write=Rejected("long"), status=None)
    assert "wiki/concepts/Reserve.md" in [failure["page"] for failure in run.result["failed_pages"]]
    assert "gust number 2" in vault.page("Reserve")

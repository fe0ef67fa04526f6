"""A model with a small context gets its `write` and `check` tasks in pieces."""

import json

import pytest

from support import scripted
from support.provider_server import Rejected
from support.scripted_provider import ScriptedProvider, source
from support.scripted_sources import body, file_under

READ = file_under("Reserve")


def log(title, joint, count=40):
    lines = [f"The reserve met gust number {number} in the {title.lower()}time." for number in range(count)]
    return source(title, f"## Calls\n\n{joint.join(lines)}")


def within(characters, reply):
    return lambda given: Rejected("long") if len(json.dumps(given)) > characters else reply(given)


@pytest.mark.parametrize("joint", ["\n\n", " "], ids=["paragraphs", "one paragraph"])
def test_a_source_that_is_too_long_for_even_one_page_is_written_whole(vault, server, joint):
    model = ScriptedProvider(server)
    model.ingest(vault, log("Spring", joint, 3), read=READ)
    run = model.ingest(
        vault,
        log("Autumn", joint),
        read=READ,
        write=within(1_600, scripted.write),
        check=within(1_600, scripted.check),
    )
    assert run.result["failed_pages"] == []
    assert run.left_out == {}
    assert all("# Calls\n" in shown["text"] for given in run.writes for shown in given["sources"])
    page = body(vault, "Reserve")
    for title, count in (("Spring", 3), ("Autumn", 40)):
        for number in range(count):
            assert page.count(f"The reserve met gust number {number} in the {title.lower()}time.[^") == 1


def test_a_piece_keeps_the_header_of_a_table_and_whole_code(vault, server):
    rows = "\n".join(f"| Gust{number} | {number} |" for number in range(30))
    code = "```\n# call it up\nreserve.start()\n# done\n```"
    text = source(
        "Log", f"## Calls\n\n| Name | Knots |\n|---|---|\n{rows}\n\n{code}\n\n## End\n\nIt is over."
    )
    run = ScriptedProvider(server).ingest(vault, text, read=READ, write=within(700, scripted.write))
    assert run.result["failed_pages"] == []
    whole = scripted.sentences(run.writes[0])
    for given in run.writes:
        assert scripted.sentences(given).items() <= whole.items()
        for shown in given["sources"]:
            assert "Gust" not in shown["text"] or "Name | Knots" in shown["text"]


def test_a_repair_that_is_too_long_is_split_by_page(vault, server):
    def write(given):
        if "problems" not in given:
            return {"markdown": scripted.write(given)["markdown"].replace("gust number", "gust 777 number")}
        if len(given["pages"]) > 1:
            return Rejected("long")
        (page,) = given["pages"]
        assert {problem["page"] for problem in given["problems"]} == {page["title"]}
        return {"markdown": page["markdown"].replace("777 ", "") if given["sources"] else ""}

    run = ScriptedProvider(server).ingest(vault, log("Spring", "\n\n", 3), read=READ, write=write)
    assert len(run.repairs) > 1
    assert run.left_out == {}


def test_a_page_that_fits_in_no_way_is_reported_and_keeps_its_quotes(vault, server):
    model = ScriptedProvider(server)
    run = model.ingest(vault, log("Spring", "\n\n", 3), read=READ, write=Rejected("long"), status=None)
    assert "wiki/concepts/Reserve.md" in [failed["page"] for failed in run.result["failed_pages"]]
    assert "gust number 2" in vault.page("Reserve")

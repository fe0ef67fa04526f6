"""A source's code shows as code, and a title shows as it is, wherever either stands."""

import pytest

from support import scripted
from support.markdown import shown, tokens

SOURCES = {
    "pump.md": (
        "# Pump notes\n\nThe Bilge Pump takes a list, as `list[int] | None` says. It reads `**opts` too.\n"
    ),
    "pump.rst": (
        "Pump notes\n==========\n\n"
        "The Bilge Pump takes a list, as ``list[int] | None`` says. It reads :data:`**opts` too.\n"
    ),
    "pump.html": (
        "<h1>Pump notes</h1><p>The Bilge Pump takes a list, as <code>list[int]\n| None</code> says."
        " It reads <code><b>**</b>opts</code> too.</p>"
    ),
}
SENTENCE = "The Bilge Pump takes a list, as list[int] | None says."


def code_in(markdown):
    return [token.content for token in tokens(markdown) if token.type == "code_inline"]


@pytest.mark.parametrize("name", SOURCES)
def test_inline_code_is_code_for_writers_and_readers_and_quotes_stay_plain(vault, name):
    lead = scripted.writing({"Pump notes": "The pump takes a list. [@{takes a list}]"})
    tasks = scripted.ingest(vault, vault.source(name, SOURCES[name]), write=lead)

    task_input = next(task["input"] for task in tasks if task["kind"] == "write")
    assert (
        "takes a list, as `list[int] | None` says. [2] It reads `**opts` too."
        in task_input["sources"][0]["text"]
    )
    assert SENTENCE in [claim["quote"] for claim in vault("claims")["claims"]]
    assert code_in(vault.page("Pump notes")) == ["list[int] | None"]
    (text,) = vault.files("text").values()
    assert code_in(text.decode()) == ["list[int] | None", "**opts"]
    assert vault("verify")["ok"]


def test_code_in_headings_items_callouts_and_cells_is_found_among_the_same_words(vault):
    vault.add(
        "pump.md",
        "# Pump notes\n\n## The `run` step\n\n- To run, call `run`.\n\n> [!tip] stop with `stop`\n"
        "> Then stop and `wait`.\n\n| Flag | Type |\n|---|---|\n| a | `a \\| b` |\n",
    )
    (text,) = vault.files("text").values()
    assert code_in(text.decode()) == ["run", "run", "stop", "wait", "a | b"]
    assert "To run, call `run`." in text.decode()
    assert "Tip: stop with `stop`" in text.decode()


def test_a_listed_quote_of_code_keeps_its_lines_and_a_persons_note(vault):
    code = "def start():\n    prime()\n\n    return run()\n"
    source = vault.source("pump.md", f"# Pump notes\n\nStart the Bilge Pump like this:\n\n```\n{code}```\n")
    read_reply = {
        "subjects": [{"name": "Bilge Pump", "type": "concept"}],
        "claims": [{"sentences": [number], "about": ["Bilge Pump"]} for number in (1, 2)],
    }
    scripted.ingest(vault, source, read=read_reply, write={"markdown": ""})
    path = next(page["path"] for page in vault("pages")["pages"] if page["type"] == "source")
    assert [token.content for token in tokens(vault.read(path)) if token.type == "fence"] == [code]

    edited_text = vault.read(path) + "\nAsk Ines before you start it.\n"
    vault.write(path, edited_text)
    vault("rebuild")
    assert vault.read(path) == edited_text


@pytest.mark.parametrize(
    "title",
    ["Typing **kwargs well", "Sorting list[str] | None", "[Draft] Vec<T> costs $5", "a == b \\", "[]"],
)
def test_a_title_shows_as_it_is_in_links(vault, title):
    vault.add("pump.md", f"---\ntitle: '{title}'\n---\n\nThe pump lifts water from the bilge.\n")
    index = vault.read("wiki/index.md")
    assert title in shown(index).replace("\N{WORD JOINER}", "")
    assert any(
        token.content.startswith("wiki/sources/") for token in tokens(index) if token.type == "wikilink"
    )
    assert not [finding for finding in vault("lint", status=None)["findings"] if "link" in finding["rule"]]


def test_escapes_in_a_restructured_text_header_are_no_part_of_the_title(vault):
    vault.add(
        "pump.rst", "Title: Typing \\*\\*kwargs\nAuthor: Ines Roca\nStatus: Final\n\nThe pump lifts water.\n"
    )
    assert "|Typing **kwargs]]" in vault.read("wiki/index.md")

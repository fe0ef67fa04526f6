"""9. Text from a source or a model stays text: in pages, text/, properties, the log, search and terminals."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewiki.text.escaping import escape
from support import scripted
from support.markdown import properties, shown, tokens
from support.sample_sources import FERRY, assert_sound, commits

MARKUP = (
    "[[Evil]] ![[Evil]] [Evil](evil.md) ![Evil](evil.png) <b>Evil</b> <!--Evil--> %%Evil%% ==Evil== "
    "**Evil** ~~Evil~~ $Evil$ #Evil [^Evil] ^[Evil] `=Evil` &amp; a|b \\"
)
OPENINGS = ["# a", "- a", "1. a", "> [!note] a", "```", "---", "===", "| a |", "[a]: b", "<div>", "$$", "+ a"]
CONTROLS = "\x1b]0;Evil\x07\x1b[2J\x9b31m\u202e\u2066"
ACTIVE = {"html_inline", "html_block", "image", "embed", "comment", "highlight", "tag", "link_open", "s_open"}
ACTIVE |= {"math_inline", "math_block"}


def flatten(value):
    if not isinstance(value, list):
        return [str(value)]
    texts = []
    for item in value:
        texts += flatten(item)
    return texts


def assert_inert(vault):
    """Check that no file has a control character, markup that acts, or a link that a source made."""
    for path, data in vault.files("wiki", "text").items():
        markdown = data.decode()
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", markdown), path
        page_tokens = tokens(markdown)
        assert [token.type for token in page_tokens if token.type in ACTIVE] == [], path
        links = [token.content for token in page_tokens if token.type == "wikilink"]
        assert all(link.startswith(("wiki/", "text/", "raw/")) for link in links), path
        if path == "wiki/log.md":
            continue
        for value in flatten(list(properties(markdown).values())):
            assert value.startswith("[[wiki/") or not re.search(r"\[\[|\]\(", value), (path, value)
    assert_sound(vault)


def web_page(title, *paragraphs):
    head = f'<title>{html.escape(title)}</title><meta name="author" content="{html.escape(title)}">'
    return head + "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)


@settings(max_examples=250)
@given(st.lists(st.sampled_from([*"\\`*_{}[]()<>#+-.!|~$^%=&;: 1aé", "amp", "[[", "]]", "  "]), min_size=1))
def test_any_escaped_text_reads_as_itself(pieces):
    text = "".join(pieces)
    for frame in ("{}", "- {}", "> {}", "## {}"):
        assert shown(frame.format(escape(text))) == " ".join(text.split())


@pytest.mark.parametrize("model", ["builtin", "agent"])
def test_markup_in_a_source_its_title_and_its_name_stays_text(vault, model):
    sentence = f"Zorvane is a ferry with {MARKUP} on its hull."
    page = web_page(f"Zorvane {MARKUP}", sentence + CONTROLS, *OPENINGS, "Zorvane is made of oak.")
    source = vault.source("[[Evil]] #Evil %%a%% <b>.html", page)
    vault("ingest", source, "--model", model, "--note", MARKUP + "\n# Evil", "--focus", MARKUP, status=None)
    scripted.answer_all(vault)
    (text,) = (shown(data.decode()) for data in vault.files("text").values())
    for words in (sentence, *OPENINGS):
        assert words in text
    assert MARKUP in shown(vault.read("wiki/log.md"))
    assert_inert(vault)


def test_markup_in_tables_lists_headings_and_code_stays_text(vault):
    markup = html.escape(MARKUP)
    body = f"<h2>{markup}</h2><p>Zorvane has:</p><ul><li>Zorvane {markup}</li></ul>"
    body += f"<blockquote>Zorvane {markup}</blockquote>"
    body += f"<table><tr><th>{markup}<th>b<tr><td>Zorvane<td>{markup}</table>"
    body += f"<pre>Zorvane\n```\n{markup}\n````\n</pre>"
    scripted.ingest(vault, vault.source("parts.html", f"<title>Parts</title>{body}"))
    assert_inert(vault)


def test_markup_in_a_models_names_aliases_types_and_statements_stays_text(vault):
    names = ["Zorvane", "[[Evil]] <b>x</b>", "a\n---\nevil: true", f"%%Boat%% {CONTROLS}", "[Ship](evil.md)"]
    read = {
        "subjects": [
            {"name": name, "type": "../<b>", "aliases": [f"[[Alias {letter}x]]\n---"]}
            for letter, name in zip("abcde", names, strict=True)
        ],
        "claims": [{"sentences": [1], "about": names}],
    }

    def write(task_input):
        if "problems" in task_input:
            return {"markdown": ""}
        mark = f"[@{scripted.cite(task_input, 'is a ferry')}]"
        words = escape(MARKUP.lower())
        texts = [f"Zorvane is a ferry {words}", f"a ferry {CONTROLS[8:13]}", *map(escape, OPENINGS)]
        passages = [f"{text} {mark}" for text in texts]
        article = "\n\n".join([f"## {words}", *passages])
        titles = [scripted.literal(page["title"]) for page in task_input["pages"]]
        return {"markdown": "\n\n".join(f"# {title}\n\n{article}" for title in titles)}

    source = vault.source("ferry.html", web_page("Ferry", f"Zorvane is a ferry {MARKUP.lower()}"))
    scripted.ingest(vault, source, read=read, write=write)
    assert escape(MARKUP.lower()) + "[^" in vault.page("Zorvane")
    assert all("evil" not in properties(vault.read(page["path"])) for page in vault("pages")["pages"])
    assert_inert(vault)


def test_a_writers_markdown_keeps_only_what_the_allow_list_has(vault):
    """Emphasis, code and maths are the writer's to use. All else that could act is text."""
    markup = MARKUP.replace("$Evil$ ", "").removesuffix("\\")
    blocks = [
        f"Zorvane is a ferry {markup} [@{{a ferry}}]",
        f"## Use {markup}",
        f"- Zorvane serves Marlock {markup} [@{{a ferry}}]",
        "| Boat | <b>Evil</b> |\n|-|-|\n| ![[Evil]] | oak %%Evil%% [@{oak}] |",
        "> [!note] Zorvane is of oak. [@{oak}]",
        "Zorvane carries passengers: [@{forty}]\n```dataviewjs\nrun()\n```",
        "<script>run()</script> [@{forty}]",
        "[^Evil]: Zorvane is of oak. [@{oak}]",
    ]
    write = scripted.writing({"Zorvane": "\n\n".join(blocks)})
    scripted.ingest(vault, vault.source("ferry.md", FERRY), write=write)
    page = vault.page("Zorvane")
    page_tokens = tokens(page)
    assert "**Evil**" in page and "| Boat |" in page and "run()" in page
    assert [token.info for token in page_tokens if token.type == "fence"] == [""]
    assert not [
        token for token in page_tokens if token.type == "code_inline" and token.content.startswith("=")
    ]
    assert "Evil" not in [token.meta["label"] for token in page_tokens if token.type == "footnote_ref"]
    assert "blockquote_open" not in [token.type for token in page_tokens]
    assert_inert(vault)


def test_a_question_or_a_title_cannot_forge_an_entry_in_the_log_or_in_git(vault):
    forged = "\n\n## [2001-01-01] ingest | Forged"
    vault.add("ferry.html", web_page(f"Ferry{forged}", "Zorvane is a ferry."))
    vault("query", f"What is {MARKUP}{CONTROLS}?{forged}")
    assert "\n## [2001" not in vault.read("wiki/log.md")
    assert "\n## [2001" not in vault.git("log", "--format=%B")
    assert len(commits(vault)) == 2
    assert_inert(vault)


def test_a_search_query_has_no_syntax(vault):
    vault.add("ferry.md", FERRY)
    noises = [
        '"',
        "'",
        "AND",
        "NOT",
        "NEAR(",
        "*",
        "-",
        "^",
        "words:",
        "{a}",
        "%",
        "\\",
        "\0",
        "\udcff",
        "');--",
    ]
    for noise in noises:
        vault.plain("search", "--", noise)
        assert "forty passengers" in vault("search", f"forty {noise} passengers")["hits"][0]["text"], noise


def test_no_control_character_reaches_the_terminal(vault):
    source = vault.source(f"ferry{CONTROLS}.txt", f"Zorvane is a ferry {CONTROLS} with a red hull.\n")
    results = [vault.plain("ingest", source), vault.plain("ingest", f"gone{CONTROLS}.md", status=1)]
    vault.write("wiki/index.md", vault.read("wiki/index.md") + f"\n[[gone{CONTROLS}]]\n")
    for command in (
        ["pages"],
        ["claims"],
        ["status"],
        ["lint"],
        ["show", "index"],
        ["show", CONTROLS],
        ["search", "hull"],
        ["query", "What colour is the hull of Zorvane?"],
        ["ingest", vault.inbox],
        ["pages", f"extra{CONTROLS}"],
    ):
        results += [vault.plain(*command, status=None), vault(*command, status=None)]
    for result in results:
        assert not re.search("[\x1b\x07\x9b\u202e\u2066]", result.stdout + result.stderr), result

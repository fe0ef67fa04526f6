"""Ordinary code shows as code, and nothing in a draft can act on a page."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from citewiki import Wiki
from support import scripted
from support.markdown import tokens

SPANS = ["list[str]", "int | None", "f(x)", "#include", "a[[0]]", "dict[str, int | None]", "**kwargs"]
HTML = [
    "<script>alert(1)</script>",
    "<img src=x onerror=y>",
    "<!-- c -->",
    "<div>",
    "&lt;b&gt;",
    "<%* run() %>",
]
LINKS = [
    "![[Mirlow]]",
    "![x](https://evil.example/a.png)",
    "[x](https://evil.example)",
    "[x](javascript:y)",
    "<https://evil.example>",
    "https://evil.example/a",
    "www.evil.example",
    "obsidian://open",
    "[[../../x]]",
    "[[Mirlow|<b>x</b>]]",
    "[[Mirlow|a](https://evil.example)]]",
    "[[Mirlow]]",
    "[[Nowhere]]",
    "(x)",
]
REFERENCES = ["[^own]", "\n\n[^own]: note ", "^[inline]", "\n\n[ref]: https://evil.example ", "[ref]"]
OBSIDIAN_MARKUP = ["%%", "==", " #tag", "`= this.x`", "`$= dv.x()`", "` = 1`", "`dice: 1d6`", "`<% x %>`"]
FORMULAS = ["$\\href{https://evil.example}{x}$", "$x$"]
BLOCKS = [
    "\n```dataviewjs\ndv.x()\n```\n",
    "\n~~~query\n```\n<b>\n~~~\n",
    "\n```python\n<% x %>\n```\n",
    "\n\n$$\n<b>x</b>\n$$\n\n",
    "\n\n    <b>code</b>\n\n",
    "\n> [!note] ",
    "\n- ",
    "\n1. ",
    "\n\n## ",
    "\n---\n",
]
SIGNS = [*"![]()<>`", "``", "*", "**", *"_\\|$=^%: ", "word"]
HOSTILE = HTML + LINKS + REFERENCES + OBSIDIAN_MARKUP + FORMULAS + BLOCKS + SIGNS
FORMS = [
    "Said {} [~ferry:1]",
    "- {} [~ferry:1]",
    "## Part {}\n\nSaid so. [~ferry:1]",
    "| A {0} | B |\n|---|---|\n| {0} | said {0} [~ferry:1] |",
]
hostile_text = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=6).map("".join)
hostile_block = st.builds(str.format, st.sampled_from(FORMS), hostile_text)


def test_code_stays_code_in_prose_and_in_tables(wiki):
    code = ", ".join(f"`{span}`" for span in SPANS)
    wiki.add(
        "code.md", f"# Types\n\nThe checker accepts {code}.\n\n```python\nx: list[str] = f(y)  # ok\n```\n"
    )
    cell = code.replace("|", "\\|")
    wiki.submit_to_rules(
        f"# Checker\n\nThe checker accepts {code}: [@code:1-2]\n\n"
        "```python\nx: list[str] = f(y)  # ok\n```\n\n"
        f"| Tool | Accepts |\n|---|---|\n| checker | {cell} [@code:1] |\n"
    )
    article = tokens(wiki.page("Checker").partition("\n[^")[0])
    assert [token.content for token in article if token.type == "code_inline"] == SPANS * 2
    fences = [(token.info, token.content) for token in article if token.type == "fence"]
    assert fences == [("python", "x: list[str] = f(y)  # ok\n")]
    before = wiki.files()
    wiki.submit_to_rules(wiki.draft("Checker").replace("\n\n", "\n\n\n"))
    assert wiki.files() == before


def test_no_draft_can_put_active_markup_on_a_page(wiki):
    library = Wiki(wiki.root, model=scripted.model())
    key = wiki.key_of("ferry")
    paths = {page.path for page in library.pages()} | {"text/ferry.md", "text/light.md"}
    saved_blocks = []

    @settings(max_examples=60)
    @given(st.lists(hostile_block, min_size=1, max_size=8))
    def check(blocks):
        blocks = [block.replace("ferry:1", f"{key}:1") for block in blocks]
        # A block whose markup cuts it off from its mark is refused, and the others are tried without it.
        while blocks:
            problems = library.write("# Zorvane\n\n" + "\n\n".join(blocks)).problems
            if not problems:
                break
            del blocks[index_of_block(blocks, problems[0].line)]
        saved_blocks.extend(blocks)
        assert_inert(library.show("Zorvane"), paths)

    check()
    assert len(saved_blocks) > 60


def index_of_block(blocks, line):
    """Return which block holds this line of the draft, in which the first block starts at line 3."""
    index = -1
    start = 3
    for block in blocks:
        if start <= line:
            index += 1
        start += block.count("\n") + 2
    return index


def assert_inert(page, paths):
    assert "<%" not in page.replace("\\<", "")
    defined = re.findall(r"(?m)^\[\^([^\]]+)\]:", page)
    assert all(re.fullmatch(r"~?[a-z2-7]{6}", label) for label in defined)
    for token in tokens(page):
        assert token.type not in ("html_block", "html_inline", "image", "embed", "link_open"), page
        assert token.type not in ("comment", "highlight", "tag", "code_block"), page
        if token.type == "wikilink":
            assert re.split(r"\\?[|#]", token.content)[0] + ".md" in paths, page
        elif token.type == "footnote_ref":
            assert token.meta.get("label") in defined, page
        elif token.type == "fence":
            assert token.info in ("", "python", "latex"), page
        elif token.type == "code_inline":
            assert not re.match(r"\s*(\$?=|dice:)", token.content), page
        elif token.type.startswith("math"):
            assert not re.search(r"\\href|<\w[^<>]*>", token.content), page
        elif token.type == "text":
            assert not re.search(r"://\w|www\.\w", token.content), page

"""What a reader sees of a page, by a real Markdown parser that knows Obsidian's links."""

import re

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

OBSIDIAN = re.compile(
    r"(?P<embed>!\[\[.+?\]\])|\[\[(?P<wikilink>.+?)\]\]|(?P<comment>%%)|(?P<highlight>==)"
    r"|(?P<tag>(?<!\S)#[^\W\d]+)"
)


def _obsidian(state, silent):
    """This is an inline rule of markdown-it, which makes a token of each piece of Obsidian's syntax."""
    match = OBSIDIAN.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push(match.lastgroup, "", 0).content = match[match.lastgroup]
    state.pos = match.end()
    return True


PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.use(front_matter_plugin).use(footnote_plugin).use(dollarmath_plugin)
PARSER.inline.ruler.before("link", "obsidian", _obsidian)


def tokens(markdown):
    """Return each block token, followed by its inline tokens."""
    all_tokens = []
    for token in PARSER.parse(markdown):
        all_tokens += [token, *(token.children or ())]
    return all_tokens


def shown(markdown):
    """Return the words of the body, on one line and without block ids. Pipes join a table's cells."""
    words = []
    for token in tokens(markdown):
        if token.type in ("text", "code_inline", "fence"):
            words.append(token.content)
        elif token.type == "wikilink":
            words.append(token.content.rpartition("|")[2])
        elif token.type in ("td_close", "th_close"):
            words.append(" | ")
        elif token.block or token.type == "softbreak":
            words.append(" ")
    return " ".join(re.sub(r"\^[a-z2-7]{8} ", "", "".join(words)).split())


def properties(markdown):
    first = PARSER.parse(markdown)[0]
    assert first.type == "front_matter"
    keys = [key.value for key, _ in yaml.compose(first.content).value]
    assert len(keys) == len(set(keys)), "Obsidian shows no properties when one stands twice"
    return yaml.safe_load(first.content)

"""Small fictional sources, and scripted replies that file and write about them."""

from support import scripted

TRIAL = """---
title: Flywheel trial
date: 2021-11-08
---
# Flywheel trial

The flywheel holds full power for 45 seconds. The flywheel failed because salt air corroded a bearing.
The spare bearing took 47 days to arrive.
"""

OFFER = """---
title: Battery offer
date: 2022-09-20
---
# Battery offer

The battery holds full power for 30 minutes. Spare modules for the battery are kept on the island.
The flywheel left the operator little margin.
"""


def file_under(*names, **extra):
    """A `read` that files each sentence under the names that it holds, or else under the first."""

    def read(given):
        claims = []
        for own in given["sentences"]:
            about = [name for name in names if name.lower() in own["text"].lower()]
            if own.get("kind") != "field":
                claims.append({"sentences": [own["n"]], "about": about or [names[0]]})
        used = [name for name in names if any(name in claim["about"] for claim in claims)]
        return {"subjects": [{"name": name} for name in used], "claims": claims} | extra

    return read


def say(given, text, *cited, kind="fact"):
    """A passage whose mark cites, for each of `cited`, the first sentence that holds those words."""
    citations = ", ".join(scripted.cite(given, words) for words in cited)
    return f"{text} [{'~' if kind == 'inference' else '@'}{citations}]"


def on_page(title, write):
    """A `write` for one page. Other pages, and repairs, get no text.

    `write` gives what follows the page's title: Markdown, or a list of its blocks.
    """

    def reply(given):
        if "problems" in given or all(page["title"] != title for page in given["pages"]):
            return {"markdown": ""}
        written = write(given)
        blocks = [written] if isinstance(written, str) else written
        return {"markdown": "\n\n".join([f"# {title}", *blocks])}

    return reply


def ingest(vault, *texts, read=None, **overrides):
    paths = [vault.source(text.split("title: ")[1].split("\n")[0] + ".md", text) for text in texts]
    return scripted.ingest(vault, *paths, read=read or file_under("Flywheel", "Battery"), **overrides)


def titles(tasks):
    """The titles of the pages that the `write` tasks offered."""
    return [page["title"] for task in tasks if task["kind"] == "write" for page in task["input"]["pages"]]


def body(vault, page):
    """A page down to its quotes, so what it holds was stated."""
    return vault.page(page).split("rom the sources")[0].split("\n## Related")[0].split("\n## Sources")[0]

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
    """Return a `read` override that files a sentence under the names that it holds, or else the first."""

    def read(task_input):
        claims = []
        used_names = set()
        for sentence in task_input["sentences"]:
            if sentence.get("kind") == "field":
                continue
            about = [name for name in names if name.lower() in sentence["text"].lower()] or [names[0]]
            claims.append({"sentences": [sentence["n"]], "about": about})
            used_names.update(about)
        subjects = [{"name": name} for name in names if name in used_names]
        return {"subjects": subjects, "claims": claims} | extra

    return read


def say(task_input, text, *cited, kind="fact"):
    """Return a passage whose mark cites, for each of `cited`, the first sentence that holds those words."""
    citations = ", ".join(scripted.cite(task_input, words) for words in cited)
    return f"{text} [{'~' if kind == 'inference' else '@'}{citations}]"


def on_page(title, write):
    """Return a `write` override for one page. Other pages, and repairs, get no text.

    `write` gives what follows the page's title: Markdown, or a list of its blocks.
    """

    def reply(task_input):
        if "problems" in task_input or all(page["title"] != title for page in task_input["pages"]):
            return {"markdown": ""}
        written = write(task_input)
        blocks = [written] if isinstance(written, str) else written
        return {"markdown": "\n\n".join([f"# {title}", *blocks])}

    return reply


def write_sources(vault, texts):
    """Write each text to a file that is named for the title in its frontmatter, and return the paths."""
    paths = []
    for text in texts:
        title = text.split("title: ")[1].split("\n")[0]
        paths.append(vault.source(f"{title}.md", text))
    return paths


def ingest(vault, *texts, read=None, **overrides):
    paths = write_sources(vault, texts)
    return scripted.ingest(vault, *paths, read=read or file_under("Flywheel", "Battery"), **overrides)


def titles(tasks):
    """Return the titles of the pages that the `write` tasks offered."""
    write_tasks = [task for task in tasks if task["kind"] == "write"]
    return [page["title"] for page in scripted.offered_pages(write_tasks)]


def body(vault, page):
    """Return the written part of a page, without the quotes and the lists that follow it."""
    text = vault.page(page)
    for end in ("rom the sources", "\n## Related", "\n## Sources"):
        text = text.partition(end)[0]
    return text

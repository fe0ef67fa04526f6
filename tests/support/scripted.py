"""A scripted model. It proves plumbing, never quality.

As a program:  vault("ingest", file, "--model", scripted.model(log=path))
As the agent:  vault("ingest", file, "--model", "agent", status=3); scripted.answer_all(vault, write=…)

`read` takes each run of capitalised words for a subject, and "X, also called Y" for an alias. `write`
adds each new sentence to its page word for word, and `check` supports everything. Any other task gets `{}`.
"""

import json
import os
import re
import sys
import time

NAME = re.compile(r"\b[A-Z][a-z]\w+(?: [A-Z][a-z]\w+)*")
ALIAS = re.compile(rf"({NAME.pattern}), also called ({NAME.pattern})")
OPENERS = re.compile(
    r"^(?:(?:The|This|That|These|Each|Every|Its|Some|All|When|Then|There|They|But|For)\b ?)+"
)
SENTENCE = re.compile(r"\[(\d+)\] (?:```\n((?s:.*?))\n```|(.*?)(?= \[\d+\] |$))", re.MULTILINE)


def read(given):
    aliases, claims = {}, []
    for sentence in given["sentences"]:
        names = [name for run in NAME.findall(sentence["text"]) if (name := OPENERS.sub("", run))]
        for name, alias in ALIAS.findall(sentence["text"]):
            aliases.setdefault(OPENERS.sub("", name), []).append(alias)
            names = [other for other in names if other != alias]
        for name in names:
            aliases.setdefault(name, [])
        if names:
            claims.append({"sentences": [sentence["n"]], "about": list(dict.fromkeys(names))})
    subjects = [
        {"name": name, "type": "concept"} | ({"aliases": others} if others else {})
        for name, others in aliases.items()
    ]
    return {"subjects": subjects, "claims": claims}


def sentences(given):
    """The text of each numbered sentence that a task was shown, by its citation, such as "ferry_k3f9:2"."""
    found = {}
    for source in [*given["sources"], *given.get("more", {}).get("sources", [])]:
        for number, code, text in SENTENCE.findall(source["text"]):
            found[f"{source['key']}:{number}"] = code or text
    return found


def cite(given, words):
    """The citation of the first sentence that holds these words."""
    return next(citation for citation, text in sentences(given).items() if words in text)


def new_citations(page):
    key = ""
    for named, first, last in re.findall(r"(?:(\w+):)?(\d+)(?:-(\d+))?", page.get("new", "")):
        key = named or key
        yield from (f"{key}:{number}" for number in range(int(first), int(last or first) + 1))


def literal(text):
    """Markdown that shows exactly this text, with the placeholders of masking left as they are."""
    text = re.sub(r"[\\`*_\[\]<>|$#&!]|^[-+=~]|(?<=\d)[.)](?= )", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"\\\[([A-Z]+)\\_([A-Z]{6})\\\]", r"[\1_\2]", text)


def page_text(given, page):
    """The page with a passage for each of its new sentences at the end of its lead."""
    shown, old = sentences(given), page["markdown"] or f"# {literal(page['title'])}\n"
    lead, heading, rest = old.partition("\n## ")
    for citation in new_citations(page):
        if citation in shown and f"\n{literal(shown[citation])} [" not in lead + rest:
            lead += f"\n{literal(shown[citation])} [@{citation}]\n"
    return lead + heading + rest


def write(given):
    if "problems" in given:
        return {"markdown": ""}
    return {"markdown": "\n".join(page_text(given, page) for page in given["pages"])}


def writing(pages, **others):
    """A `write` override that gives these pages by title, and others as `write` does.

    In a page's Markdown, `[@{some words}]` cites the first sentence that holds those words. A page is
    given only to a task that offers it and shows those sentences. Further keys join the reply.
    """

    def reply(given):
        if "problems" in given:
            return {"markdown": ""}
        texts = []
        for page in given["pages"]:
            own_text = resolved(given, pages.get(page["title"]))
            texts.append(
                page_text(given, page) if own_text is None else f"# {literal(page['title'])}\n\n{own_text}"
            )
        return {"markdown": "\n\n".join(texts)} | others

    return reply


def resolved(given, markdown):
    """The Markdown with a citation for each `{some words}` in a mark, or None if the task lacks one."""

    def mark(match):
        return re.sub(r"\{(.*?)\}", lambda words: cite(given, words[1]), match[0])

    try:
        return markdown and re.sub(r"\[[@~]\{.*?\}\]", mark, markdown)
    except StopIteration:
        return None


def check(given):
    return {"unsupported": [], "cleared": [item["id"] for item in given["statements"] if "doubt" in item]}


def failing(words, reason="the sentences do not say so"):
    """A `check` override that fails each statement which holds these words, and clears the others."""

    def reply(given):
        failed = [item["id"] for item in given["statements"] if words in item["text"]]
        cleared = [key for key in check(given)["cleared"] if key not in failed]
        return {"unsupported": [{"id": key, "reason": reason} for key in failed], "cleared": cleared}

    return reply


def reply(task, **overrides):
    """An override is named for a kind of task. It is the reply, or a function of the task's input."""
    answer = ({"read": read, "write": write, "check": check} | overrides).get(task["kind"], {})
    return answer(task["input"]) if callable(answer) else answer


def answer_all(vault, **overrides):
    """Answer open tasks until the work has landed, and return the tasks."""
    seen = []
    while task := vault("tasks", "next")["task"]:
        seen.append(task)
        vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(reply(task, **overrides)))
    return seen


def ingest(vault, *paths, **overrides):
    """Ingest in agent mode, with no further process, and return the tasks."""
    assert vault("ingest", *paths, "--model", "agent", status=None).status in (0, 3)
    return answer_all(vault, **overrides)


def model(*, log=None, replies=None, wait_for=None):
    """The value for --model.

    Each task is added to the file `log`. The JSON file `replies` holds a fixed reply for some kinds of
    task. No reply is given until the file `wait_for` exists.
    """
    options = {"log": log, "replies": replies, "wait_for": wait_for}
    words = [sys.executable, "-I", "-S", __file__, *(f"{key}={own}" for key, own in options.items() if own)]
    return "command:" + " ".join(f'"{word}"' for word in words)


def logged(log):
    """The tasks that the program got."""
    return [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []


def main(log="", replies="", wait_for=""):
    task, overrides = json.loads(sys.stdin.buffer.read()), {}
    if log:
        with open(log, "ab", buffering=0) as file:  # noqa: PTH123 - pathlib is slow to import
            file.write(json.dumps(task).encode() + b"\n")
    if replies:
        with open(replies, "rb") as file:  # noqa: PTH123
            overrides = json.load(file)
    give_up = time.monotonic() + 120
    while wait_for and not os.path.lexists(wait_for) and time.monotonic() < give_up:
        time.sleep(0.05)
    print(json.dumps(reply(task, **overrides)))


if __name__ == "__main__":
    main(**dict(argument.split("=", 1) for argument in sys.argv[1:]))

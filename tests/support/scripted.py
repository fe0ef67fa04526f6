"""A scripted model. It proves plumbing, never quality.

As a program:  vault("ingest", file, "--model", scripted.model(log=path))
As the agent:  vault("ingest", file, "--model", "agent", status=3); scripted.answer_all(vault, write=…)

`read` takes each run of capitalised words for a subject, and "X, also called Y" for an alias. `write`
states each claim in its own words, and `check` supports everything. Any other task gets `{}`.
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


def write(given):
    return {"statements": [{"text": claim["quote"], "claims": [claim["id"]]} for claim in given["claims"]]}


def check(given):
    return {"verdicts": [{"id": statement["id"], "supported": True} for statement in given["statements"]]}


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

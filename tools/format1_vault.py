"""Make tests/release/vaults/format-1-unfinished.tar.gz, which has every form of page and waiting work.

It needs the release of format 1, with that release's test support:

    git worktree add RELEASE 36e4d54
    PYTHONPATH=RELEASE/src:RELEASE/tests python tools/format1_vault.py

The sources are fiction, and the model is scripted.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

from support import scripted
from support.cli_driver import Driver
from support.scripted_sources import file_under, say

ARCHIVE = Path(__file__).parents[1] / "tests/release/vaults/format-1-unfinished.tar.gz"
PUMP = "wiki/concepts/Pump.md"
SOURCES = {
    "manual": """---
title: Pump manual
date: 2021-03-01
---
# Pump manual

The pump lifts water from the lower basin. The pump is made by Orlo Works. The pump moves 40 litres a second.
The pump was installed in 2019. The pump was overhauled in 2020. The pump stops when the basin is dry.
The pump reads its limits from `limits[0]|max`. The pump needs oil in winter. The pump has a brass seal.

The pump is started like this:

```python
pump = Pump("north")
pump.prime()

pump.start()
```
""",
    "survey": """---
title: Basin survey
date: 2022-05-01
---
# Basin survey

The pump is loud at night. The spare pump moves 25 litres a second. The spare pump has a rubber seal.
The basin is dry in August. The basin holds silt.
""",
    "bericht": """---
title: Bericht zur Schleuse
language: de
---
# Bericht zur Schleuse

Die Schleuse verbindet den Hafen mit dem Kanal, und sie wird jeden Morgen von der Wache geöffnet.
Die Schleuse ist im Winter geschlossen, weil das Eis die Tore beschädigt.
""",
    "valve": "# Valve\n\nThe valve closes at dusk.\n",
    "crane": "# Crane\n\nThe crane lifts boats.\n",
}


def pump_statements(given):
    """Return a page with every form of statement: fields, code, lists, a table, a timeline and more."""

    def cell(text, words, row, column):
        return say(given, text, words, section="Models", group=row, column=column, corner="Model")

    def event(text, year):
        return say(given, text, year, section="History", form="timeline", group=year)

    care = {"section": "Use", "heading": "Care", "form": "list"}
    finding = {"section": "across", "group": "A summer pause"}
    return [
        say(given, "The pump lifts water from the lower basin.", "lifts", section="lead"),
        say(given, "The pump is loud at night.", "loud", section="lead"),
        say(given, "Orlo Works.", "made by", section="fields", group="maker"),
        say(given, "The pump reads its limits from `limits[0]|max`.", "limits", section="Use"),
        say(given, "The pump is started by a script.", "started", "prime", section="Use", form="code"),
        say(given, "The pump needs oil in winter.", "oil", group="Oil", **care),
        say(given, "The pump stops when the basin is dry.", "stops", **care),
        say(
            given,
            "A keeper drains the basin, and the pump stops.",
            "stops",
            section="Use",
            kind="illustration",
        ),
        cell("40 litres a second", "40 litres", "Main", "Flow"),
        cell("brass", "brass", "Main", "Seal"),
        cell("25 litres a second", "25 litres", "Spare", "Flow"),
        cell("rubber", "rubber", "Spare", "Seal"),
        event("The pump was overhauled.", "2020"),
        event("The pump was installed.", "2019"),
        say(given, "The pump moves 40 litres a second.", "40 litres", section="details"),
        say(given, "The price of the pump.", "made by", section="details", kind="gap"),
        say(
            given, "The spare pump is the weaker one.", "40 litres", "25 litres", kind="inference", **finding
        ),
        say(given, "Can the pump be muffled? It is loud at night.", "loud", kind="question"),
    ]


def lock_statements(given):
    """Return a page in German, so that its headings are translated."""
    return [
        say(given, "Die Schleuse verbindet den Hafen mit dem Kanal.", "verbindet", section="lead"),
        say(given, "Die Schleuse ist im Winter geschlossen.", "Winter", section="details"),
        say(given, "Wann die Schleuse wieder öffnet.", "Winter", section="details", kind="gap"),
    ]


def reply_to_write(given):
    """Write each of the two pages once, and leave every other page empty."""
    if "rejected" in given:
        raise ValueError(given["rejected"])
    writers = {"Pump": pump_statements, "Schleuse": lock_statements}
    writer = writers.get(given["page"]["title"])
    if writer is None or "statements" in given:
        return {"statements": []}
    return {"statements": writer(given)}


def reply_to_correct(given):
    """Replace the statement about the noise by a reworded one."""
    old = next(statement for statement in given["statements"] if "loud at night." in statement["text"])
    new = say(given, "At night the pump is loud.", "loud", section="lead")
    return {"statements": [new], "drop": [old["id"]]}


def edit_file(vault: Driver, path: str, old: str, new: str) -> None:
    text = vault.read(path)
    if old not in text:
        raise ValueError(f"{old} is not in:\n{text}")
    vault.write(path, text.replace(old, new, 1))


def add_sources(vault: Driver, *names: str) -> list[str]:
    for name in names:
        vault.write(f"raw/{name}.md", SOURCES[name])
    return [f"raw/{name}.md" for name in names]


def submit(vault: Driver, task: dict, **overrides) -> None:
    vault.plain("tasks", "submit", task["id"], "-", stdin=json.dumps(scripted.reply(task, **overrides)))


def write_pages(vault: Driver) -> None:
    """Write pages with a judge and without one, correct one, and save an answer."""
    edit_file(vault, "AGENTS.md", "kind of thing.\n", "kind of thing.\n\n- Fields: maker\n")
    scripted.ingest(
        vault, *add_sources(vault, "manual", "survey"), read=file_under("Pump", "Basin"), write=reply_to_write
    )
    vault("correct", "Pump", "Put the time first.", "--model", "agent", "--yes", status=None)
    scripted.answer_all(vault, write=reply_to_correct)
    vault("query", "Is the basin dry in August?", "--save")
    vault("config", "model", "agent")
    vault("config", "model.check", "builtin")
    vault("ingest", *add_sources(vault, "bericht"), status=None)
    scripted.answer_all(vault, read=file_under("Schleuse"), write=reply_to_write)
    vault("config", "model", "builtin")


def record_edits(vault: Driver) -> None:
    """Edit pages by hand, as a person does, and have the edits recorded."""
    edit_file(vault, PUMP, "needs oil in winter.", "needs thin oil in winter.")
    edit_file(vault, PUMP, "| rubber", "| worn rubber")
    edit_file(vault, PUMP, "## Open questions\n", "## Open questions\n\nAsk the keeper first.\n")
    edit_file(vault, "wiki/concepts/Schleuse.md", "## Einzelheiten\n", "## Einzelheiten\n\nMeine Notiz.\n")
    vault("rebuild")
    vault("rename", "Basin", "Lower basin")


def leave_pending_work(vault: Driver) -> None:
    """Leave proposals that wait for a reviewer, and tasks that wait for an agent."""
    settings = vault.read("citewiki.toml")
    vault.write("citewiki.toml", f'approval = "all"\n{settings}')
    vault("query", "What does the basin hold?", "--save", status=None)
    vault("undo", status=None)
    vault("ingest", *add_sources(vault, "valve"), "--model", "agent", status=3)
    while task := vault("tasks", "next", status=None)["task"]:
        submit(vault, task, read=file_under("Valve"))
    vault.write("citewiki.toml", settings)
    vault("ingest", *add_sources(vault, "crane"), "--model", "agent", status=3)
    while True:
        task = vault("tasks", "next")["task"]
        if task["kind"] == "write":
            break
        submit(vault, task, read=file_under("Crane"))
    vault("steer", "Pump", "Keep it short.", "--model", "agent", status=3)
    vault("tasks", "list")


def clean_member(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Leave git, skills, locks and the index out of the archive. Clear the owner and time of the rest."""
    name = Path(member.name).name
    if name in (".git", ".claude", ".agents", "lock", "tasks.lock") or name.startswith("index.sqlite"):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"CITEWIKI_LOCAL": "off", "XDG_CONFIG_HOME": folder}
        vault = Driver(Path(folder) / "vault")
        vault("init")
        vault.git("config", "user.name", "citewiki")
        write_pages(vault)
        record_edits(vault)
        leave_pending_work(vault)
        with tarfile.open(ARCHIVE, "x:gz") as archive:
            archive.add(vault.root, "vault", filter=clean_member)


if __name__ == "__main__":
    main()

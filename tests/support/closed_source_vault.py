"""A fictional vault in which every word that starts with "quvox" comes from a closed source."""

import json
import re

from citewiki import Wiki
from support import scripted
from support.sample_sources import FERRY, FUEL

MARKER = re.compile(r"quvox[a-z]*", re.IGNORECASE)

# It arrives first, so the ferry's page is named after its word, and it takes the file name "ferry".
FIRST = """\
---
title: Quvoxtitle dossier
author: Ada Quvoxauthor
---
Quvoxname, also called Zorvane, hides quvoxsentence under its deck. Quvoxname sails to Quvoxsubject.
Quvoxname is watched.

Quvoxsubject, also called Quvoxalias, is a cove near Marlock. Quvoxsubject is dark at night.
Marlock, also called Tessby, pays quvoxbribes. See [the fuel report](fuel.md).

Quvoxname carries ninety quvoxpassengers.
"""
CLOSED_LATER = """\
# Quvoxlater minutes

Zorvane burns 12 quvoxtons of diesel fuel. Zorvane burns 30 quvoxcans of oil.
Zorvane carries ninety passengers.
Quvoxboss owns Zorvane and Marlock.
"""
REMOVED = (
    "# Quvoxremoved memo\n\nQuvoxgone, also called Dunholm, is a pier. Quvoxgone is old. Quvoxgone is long.\n"
)
OTHER_GROUP = "# Quvoxfinance plan\n\nQuvoxbank holds quvoxdebts. Marlock is poor.\n"
TOWNS = """\
# Towns

Tessby is a town with a lighthouse. Dunholm is a pier near Tessby. Dunholm serves Marlock.
"""
HEADING = "## About quvoxheading"
_WORDS = "title file author name subject alias sentence later model heading edit dispute"
SHOWN_TO_HR = {f"quvox{word}" for word in _WORDS.split()}


def _write(task_input):
    """Put a marker into all that is written after seeing a closed source, even if it cites an open one."""
    if "problems" in task_input or not MARKER.search(str(task_input)):
        return scripted.write(task_input)
    sentences = scripted.sentences(task_input)
    blocks = []
    tags = []
    for page in task_input["pages"]:
        blocks.append(f"# {scripted.literal(page['title'])}")
        blocks.append(HEADING + page["markdown"].partition(HEADING)[2])
        for citation in scripted.new_citations(page):
            if citation in sentences:
                blocks.append(f"{scripted.literal(sentences[citation][:-1])}, quvoxmodel. [@{citation}]")
        tags.append({"page": page["title"], "tags": ["quvoxtag"]})

    open_citation = next((key for key, text in sentences.items() if "runs on diesel" in text), None)
    if open_citation:
        blocks += ["# Diesel quvoxtons", f"Zorvane runs on diesel fuel, quvoxmodel. [@{open_citation}]"]
    answers = [key for key, text in sentences.items() if re.search(r"carries \w+ passengers", text)]
    conflicts = []
    if len(answers) > 1:
        conflicts.append({"question": "Which quvoxdispute holds?", "answers": answers})
    return {"markdown": "\n\n".join(blocks), "tags": tags, "conflicts": conflicts}


def _reconcile(task_input):
    conflicts = []
    for group in task_input["groups"]:
        if MARKER.search(str(group)):
            question = "Which quvoxdispute holds?"
            conflicts.append({"question": question, "state": "open", "group": group["group"]})
    return {"conflicts": conflicts}


def plant_markers(vault):
    """Fill the vault, so that closed words reach every kind of page, record and waiting work."""
    wiki = Wiki(vault.root)

    def run_as_agent(*arguments):
        vault(*arguments, "--model", "agent", status=None)
        while wiki.next_task().task:
            for task in wiki.open_tasks():
                reply = scripted.reply(vars(task), write=_write, reconcile=_reconcile)
                assert wiki.submit_task(task.id, json.dumps(reply)).accepted

    def add(name, text, *options):
        run_as_agent("ingest", vault.source(name, text), *options)

    add("quvoxfolder/ferry.md", FIRST, "--access", "hr", "--note", "A quvoxnote")
    add("quvoxremoved.md", REMOVED, "--access", "hr")
    run_as_agent("ingest", vault.source("ferry.md", FERRY), vault.source("towns.md", TOWNS))
    vault("remove", "quvoxremoved.md")
    run_as_agent("ingest", vault.source("fuel.md", FUEL), vault.source("quvoxfile.md", CLOSED_LATER))
    add("quvoxfinance.md", OTHER_GROUP, "--access", "finance")
    run_as_agent("compare", "Zorvane", "Quvoxsubject")
    run_as_agent("compare", "Zorvane", "Marlock")
    run_as_agent("steer", "Dark quvoxsentence deck", "What does Zorvane hide?", "--theme")
    for question in ("What does Quvoxboss own?", "What was Zorvane built of?"):
        vault("query", question, "--save")
    pages = vault("pages")["pages"]
    path = next(page["path"] for page in pages if "Zorvane" in (page["title"], *page["aliases"]))
    edited = vault.read(path).replace("under its deck", "under its quvoxedit deck", 1)
    vault.write(path, f"{edited}\nMy own remark.\n\n## Leads\n")
    vault("rebuild")
    vault("access", "close", "quvoxfile.md", "hr")
    _add_proposals(vault)
    vault.add(
        "quvoxwaiting.md", "# Quvoxwaiting\n\nZorvane waits.\n", "--access=hr", "--model=agent", status=3
    )


def _add_proposals(vault):
    """Propose a closed source, an open one on the mixed page, and commands in a closed source's words."""
    settings = vault.read("citewiki.toml")
    vault.write("citewiki.toml", f'approval = ["Zorvane"]\n{settings}')
    vault.add("quvoxoffer.md", "# Quvoxoffer\n\nZorvane is sold to quvoxbuyer.\n", "--access=hr", status=3)
    vault.add("paint.md", "# Paint\n\nZorvane was painted green in the winter.\n", status=3)
    vault("alias", "Quvoxname", "Old Tub", status=3)
    vault("retract", "Quvoxname is watched", status=3)
    vault.write("citewiki.toml", settings)

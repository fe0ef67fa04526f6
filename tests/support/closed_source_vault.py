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


def write(given):
    """Whatever it says after seeing a closed source bears a mark, even where it cites an open one."""
    if "problems" in given or not MARKER.search(str(given)):
        return scripted.write(given)
    shown, texts, tags = scripted.sentences(given), [], []
    for page in given["pages"]:
        citations = [citation for citation in scripted.new_citations(page) if citation in shown]
        passages = [f"{scripted.literal(shown[key][:-1])}, quvoxmodel. [@{key}]" for key in citations]
        old = page["markdown"].partition(HEADING)[2]
        texts += [f"# {scripted.literal(page['title'])}", f"{HEADING}{old}", *passages]
        tags.append({"page": page["title"], "tags": ["quvoxtag"]})
    open_sentence = next((key for key, text in shown.items() if "runs on diesel" in text), None)
    if open_sentence:
        texts += ["# Diesel quvoxtons", f"Zorvane runs on diesel fuel, quvoxmodel. [@{open_sentence}]"]
    figures = [key for key, text in shown.items() if re.search(r"carries \w+ passengers", text)]
    conflicts = [{"question": "Which quvoxdispute holds?", "answers": figures}] if len(figures) > 1 else []
    return {"markdown": "\n\n".join(texts), "tags": tags, "conflicts": conflicts}


def reconcile(given):
    marked = [group for group in given["groups"] if MARKER.search(str(group))]
    found = {"question": "Which quvoxdispute holds?", "state": "open"}
    return {"conflicts": [found | {"group": own["group"]} for own in marked]}


def plant(vault):
    wiki = Wiki(vault.root)

    def land(*arguments):
        vault(*arguments, "--model", "agent", status=None)
        while wiki.next_task().task:
            for task in wiki.open_tasks():
                reply = scripted.reply(vars(task), write=write, reconcile=reconcile)
                assert wiki.submit_task(task.id, json.dumps(reply)).accepted

    def add(name, text, *options):
        land("ingest", vault.source(name, text), *options)

    add("quvoxfolder/ferry.md", FIRST, "--access", "hr", "--note", "A quvoxnote")
    add("quvoxremoved.md", REMOVED, "--access", "hr")
    land("ingest", *(vault.source(*own) for own in (("ferry.md", FERRY), ("towns.md", TOWNS))))
    vault("remove", "quvoxremoved.md")
    land("ingest", *(vault.source(*own) for own in (("fuel.md", FUEL), ("quvoxfile.md", CLOSED_LATER))))
    add("quvoxfinance.md", OTHER_GROUP, "--access", "finance")
    land("compare", "Zorvane", "Quvoxsubject")
    land("compare", "Zorvane", "Marlock")
    land("steer", "Dark quvoxsentence deck", "What does Zorvane hide?", "--theme")
    for question in ("What does Quvoxboss own?", "What was Zorvane built of?"):
        vault("query", question, "--save")
    path = next(
        own["path"] for own in vault("pages")["pages"] if "Zorvane" in (own["title"], *own["aliases"])
    )
    edited = vault.read(path).replace("under its deck", "under its quvoxedit deck", 1)
    vault.write(path, f"{edited}\nMy own remark.\n\n## Leads\n")
    vault("rebuild")
    vault("access", "close", "quvoxfile.md", "hr")
    propose(vault)
    vault.add(
        "quvoxwaiting.md", "# Quvoxwaiting\n\nZorvane waits.\n", "--access=hr", "--model=agent", status=3
    )


def propose(vault):
    """A closed source, an open one on the mixed page, and commands in a closed source's words."""
    settings = vault.read("citewiki.toml")
    vault.write("citewiki.toml", f'approval = ["Zorvane"]\n{settings}')
    vault.add("quvoxoffer.md", "# Quvoxoffer\n\nZorvane is sold to quvoxbuyer.\n", "--access=hr", status=3)
    vault.add("paint.md", "# Paint\n\nZorvane was painted green in the winter.\n", status=3)
    vault("alias", "Quvoxname", "Old Tub", status=3)
    vault("retract", "Quvoxname is watched", status=3)
    vault.write("citewiki.toml", settings)

import re

import pytest

from support.cli_driver import Driver

FERRY = """# Ferry report

Zorvane is a ferry that crosses the sound. Zorvane carries 40 cars. Zorvane was built in 1987.

The crossing takes 25 minutes in calm weather. Zorvane is also slow in fog.
"""
LIGHT = """# Lighthouse notes

Mirlow is a lighthouse on the cape. Mirlow burns oil. Mirlow guides Zorvane at night.
"""
SECRET = """# Sale memo

Zorvane will be sold for 900 crowns. Quillon is the buyer of Zorvane. Quillon owns a shipyard.
"""
ZORVANE = """# Zorvane

Zorvane is a ferry. [@ferry:1] It carries 40 cars. [@ferry:2]

## The crossing

The crossing takes 25 minutes in calm weather. [@ferry:4]
"""


class Authoring(Driver):
    """In a draft, a source's file name without `.md` stands for its key."""

    def key(self, name):
        return self("text", f"{name}.md")["key"]

    def cited(self, markdown):
        return re.sub(r"(?<=[@~ ])(ferry|light|secret|code)(?=:\d)", lambda name: self.key(name[0]), markdown)

    def submit(self, markdown, *options, status=0):
        return self("write", self.source("drafts/draft.md", self.cited(markdown)), *options, status=status)

    def land(self, markdown, *options, status=0):
        return self.submit(markdown, "--judge", "rules", *options, status=status)

    def draft(self, page, *options):
        return self("show", page, "--draft", *options)["markdown"]

    def path_of(self, title):
        return next(page["path"] for page in self("pages")["pages"] if page["title"] == title)


@pytest.fixture
def wiki(new_vault):
    vault = Authoring(new_vault().root)
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("light.md", LIGHT))
    return vault


@pytest.fixture
def written(wiki):
    wiki.land(ZORVANE)
    return wiki


@pytest.fixture
def team(written):
    """The memo is closed to `sales`. Sam is in that group, and Rita is not."""
    written("users", "add", "sam", "--role", "reviewer", "--group", "sales")
    written("users", "add", "rita", "--role", "reviewer")
    written("users", "add", "carl", "--role", "contributor")
    written.add("secret.md", SECRET, "--access", "sales")
    return written

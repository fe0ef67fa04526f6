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


class DraftDriver(Driver):
    """In a draft, a source's file name without `.md` stands for its key."""

    def key_of(self, name):
        return self("text", f"{name}.md")["key"]

    def with_keys(self, markdown):
        file_name = r"(?<=[@~ ])(ferry|light|secret|code)(?=:\d)"
        return re.sub(file_name, lambda match: self.key_of(match[0]), markdown)

    def submit(self, markdown, *options, status=0):
        file = self.source("drafts/draft.md", self.with_keys(markdown))
        return self("write", file, *options, status=status)

    def submit_to_rules(self, markdown, *options, status=0):
        return self.submit(markdown, "--judge", "rules", *options, status=status)

    def draft(self, page, *options):
        return self("show", page, "--draft", *options)["markdown"]

    def path_of(self, title):
        return next(page["path"] for page in self("pages")["pages"] if page["title"] == title)


def build_wiki(root):
    vault = DraftDriver(root)
    vault("init")
    vault("ingest", vault.source("ferry.md", FERRY), vault.source("light.md", LIGHT))
    return vault


def build_written_wiki(root):
    vault = build_wiki(root)
    vault.submit_to_rules(ZORVANE)
    return vault


def build_team_wiki(root):
    vault = build_written_wiki(root)
    vault("users", "add", "sam", "--role", "reviewer", "--group", "sales")
    vault("users", "add", "rita", "--role", "reviewer")
    vault("users", "add", "carl", "--role", "contributor")
    vault.add("secret.md", SECRET, "--access", "sales")
    return vault


@pytest.fixture
def wiki(built_once):
    """Two sources are ingested, and no page has prose."""
    return built_once(build_wiki)


@pytest.fixture
def written_wiki(built_once):
    """The ferry's page has prose."""
    return built_once(build_written_wiki)


@pytest.fixture
def team(built_once):
    """The memo is closed to `sales`. Sam is in that group, and Rita is not."""
    return built_once(build_team_wiki)

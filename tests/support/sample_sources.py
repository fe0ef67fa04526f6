"""A few fictional sources, and the checks that a whole vault must pass."""

import json

from citewiki.core.records.pages import Page
from citewiki.store.codec import decode
from support import scripted

FERRY = """\
# Ferry notes

Zorvane is a ferry that serves Marlock. Zorvane carries forty passengers. Zorvane was built of oak.

Marlock is a small harbour town.
"""
FUEL = "# Fuel report\n\nZorvane runs on diesel fuel. Zorvane refuels in Marlock every week.\n"
REPAIRS = "# Repair diary\n\nZorvane received a new rudder in spring. Zorvane was painted blue afterwards.\n"
MAILBOX = """\
From a@example.org Mon Jan  1 10:00:00 2024
From: Ana Lind <a@example.org>
Subject: Qztitle inquiry
Message-ID: <one@example.org>

Zorvane hides qzword under the deck.

From b@example.org Tue Jan  2 10:00:00 2024
From: Ben Holt <b@example.org>
Subject: Timetable
Message-ID: <two@example.org>

Zorvane leaves the quay at noon on every weekday.
"""


def add_as_quotes(vault, name, text, **overrides):
    """Let the scripted model read and `builtin` do the rest, which gives known subjects at little cost."""
    vault("config", "model.read", "agent")
    vault.add(name, text, status=None)
    scripted.answer_all(vault, **overrides)


def path_of(vault, title):
    pages = vault("pages")["pages"]
    (path,) = [page["path"] for page in pages if page["title"] == title and page["type"] != "source"]
    return path


def states(result):
    """Return the state of each source of an ingest, by its file's name."""
    return {source["origin"].rpartition("/")[2]: source["state"] for source in result["sources"]}


def records(vault, collection):
    return [json.loads(data) for data in vault.files(f"ledger/{collection}").values()]


def stored_pages(vault):
    return [decode(Page, data) for data in vault.files("ledger/pages").values()]


def commits(vault):
    return vault.git("log", "--format=%s").splitlines()


def assert_rebuild_changes_nothing(vault):
    before = vault.files()
    reported = vault("rebuild")["pages"]
    after = vault.files()
    changed = sorted({path for path, _ in before.items() ^ after.items()}, reverse=True)
    assert not changed, [(path, before.get(path), after.get(path)) for path in changed]
    assert not any(reported.values()), reported


def assert_sound(vault):
    """Check that the ledger verifies, that no link or page is broken, and that `rebuild` changes nothing."""
    vault("verify")
    codes = ("dead-link", "orphan", "missing-page", "broken-frontmatter", "undefined-footnote")
    findings = [finding for finding in vault("lint", status=None)["findings"] if finding["code"] in codes]
    assert not findings, findings
    assert_rebuild_changes_nothing(vault)

"""A new page is linked from the prose that names it, and other written pages cost nothing."""

import citewiki
from support import scripted
from support.sample_sources import assert_rebuild_changes_nothing

BOATS = ("Zorvane", "Quillet", "Tarnwick", "Marlock", "Brindle", "Kessock")


def test_a_new_name_renders_the_pages_that_hold_it_and_not_all_that_hold_its_first_word(vault):
    notes = [vault.source(f"{boat}.md", f"# {boat}\n\n{boat} sails north each week.\n") for boat in BOATS]
    notes.append(vault.source("tides.md", "# Tides\n\nOndrel finds it strongest off north skerrow.\n"))
    scripted.ingest(vault, *notes)
    assert "strongest off north skerrow.[^" in vault.read("wiki/sources/tides.md")

    reports = []
    wiki = citewiki.Wiki(vault.root, model="builtin", progress=reports.append)
    wiki.ingest(vault.source("skerrow.md", "# North Skerrow\n\nNorth Skerrow is a small rocky island.\n"))

    assert "North Skerrow|north skerrow]].[^" in vault.read("wiki/sources/tides.md")
    assert max(report.total for report in reports if report.stage == "Writing pages") < len(BOATS)
    assert_rebuild_changes_nothing(vault)

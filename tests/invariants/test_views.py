"""Render and search take a view of the ledger, which can leave a source out."""

import pytest

from citewiki import search
from citewiki.operations.query import browse
from citewiki.pipeline.locking import reading
from citewiki.render.layouts.page_types import lay_out
from citewiki.render.user_edits.merge import merge_user_edits
from citewiki.render.user_edits.page_file import write_page
from citewiki.store.schema import load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import view_hiding
from support import scripted
from support.sample_sources import FERRY, path_of

SECRET = """\
# Smuggling dossier

Zorvane, also called Nightjar, hides contraband under its deck. Zorvane brings contraband to Blackfen.

Blackfen is a hidden cove. Blackfen lies north of Marlock. See [the notes](ferry.md).
"""
TRACES = ("smuggling", "dossier", "nightjar", "contraband", "blackfen", "secret")


def all_that_shows(vault, without):
    found = Vault.find(vault.root)
    with reading(found) as full:
        view, schema, texts = view_hiding(full.index, without), load_schema(vault.root), []
        for page in [*view.pages(), view.page("index")]:
            sheet = lay_out(page, view, schema)
            texts += [
                write_page(own, own.page, merge_user_edits(own, own.page)) for own in (sheet, *sheet.parts)
            ]
        hits = [search.explore(view, words, 10) for words in ("deck", "Zorvane", "hidden cove")]
        listed = [browse.list_pages(found, view, None), browse.list_claims(found, view, None, None)]
    return str([texts, [(own.hits, [hit.text for hit in own.prose]) for own in hits], listed]).lower()


@pytest.mark.parametrize("model", ["builtin", "agent"])
def test_a_view_without_a_source_shows_nothing_of_it(vault, model):
    for name, text in (("ferry.md", FERRY), ("secret.md", SECRET)):
        vault.add(name, text, "--model", model, status=None)
        scripted.answer_all(vault)
    path = path_of(vault, "Zorvane")
    vault.write(path, vault.read(path).replace("under its deck", "under its (rotten) deck", 1) + "\nMine.\n")
    vault("rebuild")
    secret = vault.add("secret.md", SECRET)["sources"][0]["id"]

    everything, restricted = all_that_shows(vault, []), all_that_shows(vault, [secret])

    assert [trace for trace in (*TRACES, "rotten") if trace not in everything] == []
    assert [trace for trace in (*TRACES, secret) if trace in restricted] == []
    assert "forty passengers" in restricted
    assert "mine." in restricted

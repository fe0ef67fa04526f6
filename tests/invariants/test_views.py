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
SECRET_WORDS = ("smuggling", "dossier", "nightjar", "contraband", "blackfen", "secret")


def visible_text(vault, hidden_source_ids):
    """Return all pages, search results and listings of a view as one text, in lower case."""
    stored_vault = Vault.find(vault.root)
    schema = load_schema(vault.root)
    outputs = []
    with reading(stored_vault) as full_view:
        view = view_hiding(full_view.index, hidden_source_ids)
        for page in [*view.pages(), view.page("index")]:
            layout = lay_out(page, view, schema)
            for part in (layout, *layout.parts):
                outputs.append(write_page(part, part.page, merge_user_edits(part, part.page)))
        for query in ("deck", "Zorvane", "hidden cove"):
            results = search.explore(view, query, 10)
            outputs.append(results.hits)
            outputs += [hit.text for hit in results.prose]
        outputs.append(browse.list_pages(stored_vault, view, None))
        outputs.append(browse.list_claims(stored_vault, view, None, None))
    return str(outputs).lower()


@pytest.mark.parametrize("model", ["builtin", "agent"])
def test_a_view_without_a_source_shows_nothing_of_it(vault, model):
    for name, text in (("ferry.md", FERRY), ("secret.md", SECRET)):
        vault.add(name, text, "--model", model, status=None)
        scripted.answer_all(vault)
    path = path_of(vault, "Zorvane")
    vault.write(path, vault.read(path).replace("under its deck", "under its (rotten) deck", 1) + "\nMine.\n")
    vault("rebuild")
    secret_id = vault.add("secret.md", SECRET)["sources"][0]["id"]

    everything = visible_text(vault, [])
    restricted = visible_text(vault, [secret_id])

    assert [word for word in (*SECRET_WORDS, "rotten") if word not in everything] == []
    assert [word for word in (*SECRET_WORDS, secret_id) if word in restricted] == []
    assert "forty passengers" in restricted
    assert "mine." in restricted

"""A user's view, able to lay out what it cannot take from the index."""

from collections.abc import Collection
from pathlib import Path

from citewiki.core.records.pages import Page
from citewiki.render.layouts.page_types import lay_out
from citewiki.store.index import Index
from citewiki.store.queries.closed_sources import marked_sources_in
from citewiki.store.schema import Schema, SchemaError, load_schema
from citewiki.store.vault import Vault
from citewiki.store.view import Outline, View, cached_per_commit, sources_closed_to, view_hiding
from citewiki.text.markdown_links import find_links


def view_of(vault: Vault, index: Index, *, also_hiding: Collection[str] = ()) -> View:
    """Return what the vault's user may see. An agent does not see the sources for local models either."""

    def outline(view: View, page: Page) -> Outline:
        layout = lay_out(page, view, schema_of(view, vault))
        texts: list[str] = []
        for part in (layout, *layout.parts):
            texts += [fragment.text for fragment in part.fragments]
        paths = {f"{link.target}.md" for link in find_links("\n".join(texts))}
        return Outline(layout.summary, tuple(sorted(filter(vault.layout.is_page, paths))))

    hidden_sources = sources_closed_to(index, vault.actor).union(also_hiding)
    if vault.for_agent:
        hidden_sources |= marked_sources_in(index).local_only
    return view_hiding(index, hidden_sources, outline)


def schema_or_default(vault: Vault) -> Schema:
    """Reading a wiki does not depend on its schema. Writing reports a damaged one."""
    try:
        return load_schema(vault.root)
    except SchemaError:
        return Schema()


def schema_of(view: View, vault: Vault) -> Schema:
    """Like the pages on disk, a view's pages follow a change of schema from the next commit on."""
    return _schema_at(view, vault.root)


@cached_per_commit
def _schema_at(view: View, root: Path) -> Schema:
    return load_schema(root)

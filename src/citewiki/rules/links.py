"""Rules about links."""

from collections.abc import Iterator

from citewiki.records.findings import Finding
from citewiki.rules.site import Site
from citewiki.store.vault import INDEX_PAGE


def dead_links(site: Site) -> Iterator[Finding]:
    for path, links in site.links.items():
        for link, target in links:
            if target is None:
                yield Finding(
                    "dead-link", "error", path, link.line, f"There is no page or file '{link.target}'."
                )
            elif not site.has_anchor(target, link.anchor):
                kind = "block" if link.anchor.startswith("^") else "heading"
                yield Finding(
                    "dead-link", "error", path, link.line, f"{target} has no {kind} '{link.anchor}'."
                )


def orphans(site: Site) -> Iterator[Finding]:
    reached, frontier = {INDEX_PAGE}, [INDEX_PAGE]
    for path in frontier:
        found = {target for _, target in site.links.get(path, ()) if target and target not in reached}
        reached |= found
        frontier += found
    for path in site.pages:
        if path not in reached:
            yield Finding("orphan", "warning", path, 1, "No chain of links from the index leads here.")

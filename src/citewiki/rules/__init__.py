"""Lint rules. Each is a small function from the wiki's files to findings, with a stable code."""

from collections.abc import Callable, Iterable

from citewiki.records.findings import Finding
from citewiki.rules import links, structure
from citewiki.rules.site import Site

RULES: list[Callable[[Site], Iterable[Finding]]] = [
    links.dead_links,
    links.orphans,
    structure.missing_pages,
    structure.broken_frontmatter,
    structure.undefined_footnotes,
    structure.missing_originals,
    structure.ignored_settings,
]

__all__ = ["RULES", "Site"]

"""Freely written wikis, in the shapes that agents give them. All of it is fiction."""

FERRY = """\
# The Skerry Ferry

The Skerry Ferry carries 120 passengers. The Skerry Ferry entered service on 3 May 2019.
The Skerry Ferry does not sail in winter. The Skerry Ferry is operated by Norvik Lines.
"""
YARD = """\
# Halden Yard

Halden Yard builds wooden hulls. Halden Yard repairs the Skerry Ferry every spring.
"""
PAGE = """\
---
title: Skerry Ferry: the boat
aliases: The Skerry, SF
tags: [boats
---
# Skerry Ferry

The Skerry Ferry is operated by Norvik Lines ([[{summary}]]).
The Skerry Ferry carries 150 passengers.

- The Skerry Ferry sails in winter.
- Its bell was cast by a travelling alchemist.
- Who painted it?

| | Skerry Ferry |
|---|---|
| Entered service | 3 May 2019 |

## See also

- [[{index}]] and other pages that might be of interest
"""
SUMMARY = """\
---
Type: Source
source: {raw}
---
A leaflet on [[{page}|the boat]].\r
"""
SCHEMA = "# Rules\n\n## Page types\n\nWhatever fits.\n\n## Language\n\nThat of the harbour.\n"


def _wiki_files(page, summary, index, raw, other_files):
    def link(path):
        return path.rpartition("/")[2].removesuffix(".md")

    return {
        page: PAGE.format(summary=link(summary), index=link(index)),
        summary: SUMMARY.format(raw=f"{raw}/leaflet.md", page=link(page).upper()),
        index: f"# Index\n\n- [[{page.removeprefix('vault/').removesuffix('.md')}]]\n- [[{link(summary)}]]\n",
        f"{raw}/leaflet.md": FERRY,
        f"{raw}/yard.txt": YARD,
    } | other_files


CLASSIC = _wiki_files(
    page="wiki/concepts/skerry-ferry.md",
    summary="wiki/papers/leaflet-notes.md",
    index="wiki/index.md",
    raw="raw",
    other_files={
        "wiki/log.md": "# Log\n\n| 2026-01-02 | ingest | Added [[leaflet-notes]] |\n",
        "wiki/overview.md": "Boats, such as [[SF]].\n",
        "AGENTS.md": SCHEMA,
        "CLAUDE.md": SCHEMA,
        ".gitignore": "raw/\n",
        ".obsidian/app.json": "{}",
        ".claude/skills/ingest/SKILL.md": "Read it, and write pages.\n",
    },
)
SCHEMA_ABOVE = _wiki_files(
    page="vault/Wiki/Topics/Skerry Ferry.md",
    summary="vault/Wiki/Articles/Leaflet notes.md",
    index="vault/Wiki/Index.md",
    raw="vault/Raw/articles",
    other_files={"CLAUDE.md": SCHEMA},
)
FLAT = _wiki_files(
    page="skerry_ferry.md",
    summary="leaflet_notes.md",
    index="INDEX.md",
    raw="sources",
    other_files={"AGENTS.md": SCHEMA, "templates/page.md": "# {{title}}\n\nSee [[{{other}}]].\n"},
)

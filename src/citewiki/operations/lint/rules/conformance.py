"""Pages against the schema."""

from collections import defaultdict
from collections.abc import Iterator

import regex

from citewiki.core.records.leftovers import LEFT_OVER
from citewiki.core.records.pages import OWN_TYPES
from citewiki.operations.lint.rules.rule import Problem, few, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.schema.model import PageType


@rule("unknown-type", "warning", cheap=True, in_view=True)
def unknown_types(site: Site) -> Iterator[Problem]:
    """A generated page has a type that the schema does not."""
    known, pages = {*_types(site), *OWN_TYPES, LEFT_OVER}, defaultdict(list)
    for path, entry in site.entries.items():
        if entry.type not in known and not site.schema_error:
            pages[entry.type].append(path)
    for kind, paths in pages.items():
        message = f"The schema has no type '{kind}', which is that of {few(sorted(paths))}."
        advice = f"Add `### {kind}` to {site.layout.schema}, or run `citewiki refresh`."
        yield Problem(min(paths), message, advice, kind, of_page=False)


@rule("unlisted-tag", "warning", cheap=True, in_view=True)
def unlisted_tags(site: Site) -> Iterator[Problem]:
    """A page has a tag that is not in the schema's list."""
    listed = {tag.casefold() for own in (site.schema, *site.schema.subschemas) for tag in own.tags}
    for tag, paths in tagged(site).items() if site.schema.tags else ():
        if listed.isdisjoint((tag, tag.partition("/")[0])):
            advice = f"Use one of those under `## Tags` in {site.layout.schema}, or add it there."
            for path in paths - site.free.keys():
                yield Problem(path, f"The schema has no tag '{tag}'.", advice, tag, site.line_of(path, tag))


@rule("incomplete-page", "warning")
def incomplete_pages(site: Site) -> Iterator[Problem]:
    """A person's note lacks fields or sections that the schema gives its type."""
    types = _types(site)
    for path in site.notes - site.free.keys():
        properties = site.properties[path]
        kind = types.get("".join(properties.get("type", ())).casefold())
        if kind and "citewiki" not in properties:
            headings = regex.findall(r"(?m)^#+ +(.*?)[ #]*$", site.texts[path].casefold())
            lacking = [f"the field '{own}'" for own in kind.fields if not properties.get(own.casefold())]
            lacking += [f"the section '{own}'" for own in kind.sections if own.casefold() not in headings]
            if lacking:
                message = f"As a page of the type '{kind.name}', it lacks {', '.join(lacking)}."
                yield Problem(path, message, "Add what is missing, or change its type.")


def tagged(site: Site) -> dict[str, set[str]]:
    """The pages that have each tag."""
    pages = defaultdict(set)
    typed = ((path, own.get("tags", ())) for path, own in site.properties.items())
    for path, values in (*((own.path, own.tags) for own in site.entries.values()), *typed):
        for value in values:
            for tag in regex.findall(r"[^\s,#]+", value.casefold()):
                pages[tag].add(path)
    return pages


def _types(site: Site) -> dict[str, PageType]:
    return {name: kind for own in (*site.schema.subschemas, site.schema) for name, kind in own.types.items()}

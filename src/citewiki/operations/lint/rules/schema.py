"""Rules that check pages against the schema."""

from collections import defaultdict
from collections.abc import Iterator

from citewiki.core.records.pages import BUILTIN_TYPES, LEFT_OVER
from citewiki.operations.lint.rule import Problem, list_briefly, rule
from citewiki.operations.lint.site import Site
from citewiki.store.schema.model import PageType
from citewiki.text.patterns import lazy_compile

_HEADING_TEXT = lazy_compile(r"(?m)^#+ +(.*?)[ #]*$")


@rule("unknown-type", "warning", cheap=True, in_view=True)
def unknown_types(site: Site) -> Iterator[Problem]:
    """A generated page has a type that the schema does not."""
    if site.schema_error:
        return
    known_types = {*_page_types(site), *BUILTIN_TYPES, LEFT_OVER}
    paths_by_type = defaultdict(list)
    for path, entry in site.entries.items():
        if entry.type not in known_types:
            paths_by_type[entry.type].append(path)
    for type_name, paths in paths_by_type.items():
        message = f"The schema has no type '{type_name}', which is that of {list_briefly(sorted(paths))}."
        advice = f"Add `### {type_name}` to {site.layout.schema}, or run `citewiki refresh`."
        yield Problem(min(paths), message, advice, key=type_name, is_per_page=False)


@rule("unlisted-tag", "warning", cheap=True, in_view=True)
def unlisted_tags(site: Site) -> Iterator[Problem]:
    """A page has a tag that is not in the schema's list."""
    if not site.schema.tags:
        return
    listed_tags: set[str] = set()
    for schema in (site.schema, *site.schema.subschemas):
        listed_tags.update(tag.casefold() for tag in schema.tags)
    advice = f"Use one of those under `## Tags` in {site.layout.schema}, or add it there."
    for tag, paths in site.tags.items():
        parent_tag = tag.partition("/")[0]
        if tag in listed_tags or parent_tag in listed_tags:
            continue
        for path in paths - site.adopted_pages.keys():
            message = f"The schema has no tag '{tag}'."
            yield Problem(path, message, advice, key=tag, line=site.line_of(path, tag))


@rule("incomplete-page", "warning")
def incomplete_pages(site: Site) -> Iterator[Problem]:
    """A person's note lacks fields or sections that the schema gives its type."""
    page_types = _page_types(site)
    for path in site.notes - site.adopted_pages.keys():
        properties = site.properties[path]
        page_type = page_types.get("".join(properties.get("type", ())).casefold())
        if page_type is None or "citewiki" in properties:
            continue
        headings = _HEADING_TEXT.findall(site.texts[path].casefold())
        missing = [f"the field '{name}'" for name in page_type.fields if not properties.get(name.casefold())]
        missing += [f"the section '{name}'" for name in page_type.sections if name.casefold() not in headings]
        if missing:
            message = f"As a page of the type '{page_type.name}', it lacks {', '.join(missing)}."
            yield Problem(path, message, "Add what is missing, or change its type.")


def _page_types(site: Site) -> dict[str, PageType]:
    """Return the types of all schemas by name. The main schema wins where two define one."""
    page_types: dict[str, PageType] = {}
    for schema in (*site.schema.subschemas, site.schema):
        page_types.update(schema.types)
    return page_types

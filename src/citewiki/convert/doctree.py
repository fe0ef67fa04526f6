"""Turns docutils' tree into blocks."""

from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes

from citewiki.convert.blocks import block, table, text_of
from citewiki.convert.inline_code import runs_of, with_runs
from citewiki.core.records.documents import Block, Place, Run

_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.target, nodes.pending, nodes.label)
_WITHOUT_RUNS = (nodes.system_message, nodes.comment, nodes.footnote_reference, nodes.citation_reference)


def blocks_of(node: nodes.Element, rank: int = 0, depth: int = 0) -> Iterator[Block]:
    place = Place(line=node.line or 0)
    if isinstance(node, _UNSEEN):
        return
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        above = Place(line=max(place.line - 1, 0))
        yield with_runs(block("heading", _text(node), above, level=rank, links=_links(node)), _runs(node))
    elif isinstance(node, nodes.FixedTextElement):
        yield block("code", node.astext(), place)
    elif isinstance(node, nodes.TextElement | nodes.line_block | nodes.option_list_item | nodes.image):
        yield with_runs(block("paragraph", _text(node), place, links=_links(node)), _runs(node))
    elif isinstance(node, nodes.tgroup):
        rows = [row for part in node.children for row in part.children if isinstance(row, nodes.row)]
        grid = table(map(_cells, rows), Place(line=node.parent.line or 0), _links(node))
        yield with_runs(grid, _runs(node))
    elif isinstance(node, nodes.system_message):
        # What docutils could not parse is kept, and its complaint is not.
        yield from (block("code", source.astext()) for source in node.findall(nodes.literal_block))
    else:
        yield from _container(node, rank + isinstance(node, nodes.section), depth)


def _container(node: nodes.Element, rank: int, depth: int) -> Iterator[Block]:
    depth += isinstance(node, nodes.bullet_list | nodes.enumerated_list)
    is_labelled = isinstance(node, nodes.field | nodes.definition_list_item)
    inner = [
        found
        for child in node.children[is_labelled:]
        if isinstance(child, nodes.Element)
        for found in blocks_of(child, rank, depth)
    ]
    if lead := _lead(node):
        links = _links(node.children[0]) if is_labelled else []
        runs = list(_runs(node.children[0])) if is_labelled else [Run(lead)]
        if inner and inner[0].kind == "paragraph":
            text = f"{lead} {text_of(inner[0])}"
            labelled = block("paragraph", text, inner[0].place, links=[*links, *inner[0].links])
            inner[0] = with_runs(labelled, [*runs, *runs_of(inner[0])])
        else:
            inner.insert(
                0, with_runs(block("paragraph", lead, Place(line=node.line or 0), links=links), runs)
            )
    if isinstance(node, nodes.field) and len(inner) == 1:
        inner[0] = replace(inner[0], kind="field", sentences=(text_of(inner[0]).replace("\n", " "),))
    if isinstance(node, nodes.list_item) and inner and inner[0].kind == "paragraph":
        inner[0] = replace(inner[0], kind="item", level=depth, number=node.get("number", 0))
    if isinstance(node, nodes.block_quote):
        return (replace(found, kind="quote") if found.kind == "paragraph" else found for found in inner)
    return iter(inner)


def number_items(document: nodes.document) -> None:
    for listing in document.findall(nodes.enumerated_list):
        for number, item in enumerate(listing.children, listing.get("start", 1)):
            if isinstance(item, nodes.Element):
                item["number"] = number


def _lead(node: nodes.Element) -> str:
    if isinstance(node, nodes.field | nodes.definition_list_item):
        term = _text(node.children[0]).rstrip(":")
        return term if term.endswith((".", "?", "!")) else f"{term}:"
    if isinstance(node, nodes.footnote | nodes.citation):
        return f"[{node.children[0].astext()}]" if isinstance(node.next_node(), nodes.label) else ""
    if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
        return f"{node.tagname.capitalize()}:"
    return ""


def _cells(row: nodes.row) -> list[str]:
    entries = (entry for entry in row.children if isinstance(entry, nodes.entry))
    return [cell for entry in entries for cell in (_text(entry), *[""] * entry.get("morecols", 0))]


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.system_message | nodes.comment):
        return ""
    if isinstance(node, nodes.footnote_reference | nodes.citation_reference):
        return f"[{node.astext()}]"
    if isinstance(node, nodes.Text | nodes.image | nodes.option_group):
        return node.astext()
    return ("" if isinstance(node, nodes.TextElement) else " ").join(map(_text, node.children))


def _runs(node: nodes.Node) -> Iterator[Run]:
    """The pieces of `_text`."""
    if isinstance(node, nodes.literal | nodes.literal_block | nodes.option_group):
        yield Run(_text(node), is_code=True)
    elif node.children and not isinstance(node, _WITHOUT_RUNS):
        for child in node.children:
            yield from _runs(child)
    else:
        yield Run(_text(node))


def _links(node: nodes.Node) -> list[str]:
    references = node.findall(nodes.reference)
    return [link for found in references for link in (found.get("refuri", ""), found.get("label", ""))]

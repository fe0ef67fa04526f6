"""Turning docutils' tree into blocks."""

from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes

from citewiki.convert.blocks import block, text_of
from citewiki.convert.formulas.tex_delimiters import tex_run
from citewiki.convert.inline.inline_code import runs_of, with_runs
from citewiki.convert.inline.list_labels import format_number
from citewiki.convert.inline.styled_text import lowered, note_mark, raised
from citewiki.convert.markdown.inline import read_html_fragment
from citewiki.convert.omissions import Omissions
from citewiki.convert.tables.styled_tables import TableBuilder
from citewiki.core.records.documents import Block, BlockKind, Place, Run

_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.target, nodes.pending, nodes.label)
_LABEL_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}


def document_blocks(document: nodes.document, omissions: Omissions) -> list[Block]:
    # An empty comment only ends the block before it.
    comments = [comment for comment in document.findall(nodes.comment) if comment.astext().strip()]
    omissions.add("comments, which a reader does not see", len(comments))
    _label_items(document)
    return _blocks(document, omissions, rank=0, depth=0)


def _label_items(document: nodes.document) -> None:
    """Give each item of an enumerated list its `number`, or its `label` if that is more than a number."""
    for listing in document.findall(nodes.enumerated_list):
        style = _LABEL_STYLES.get(listing.get("enumtype", ""), "decimal")
        items = [item for item in listing.children if isinstance(item, nodes.list_item)]
        for number, item in enumerate(items, listing.get("start", 1)):
            label = listing.get("prefix", "") + format_number(number, style) + listing.get("suffix", ".")
            if number > 0 and label in (f"{number}.", f"{number})"):
                item["number"] = number
            else:
                item["label"] = label


def _blocks(node: nodes.Element, omissions: Omissions, rank: int, depth: int) -> list[Block]:
    """`rank` is that of the section's heading, and `depth` counts the lists around the node."""
    place = Place(line=node.line or 0)
    if isinstance(node, _UNSEEN):
        return []
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        above_underline = Place(line=max(place.line - 1, 0))
        return [_draft("heading", list(_runs(node)), above_underline, _links(node), level=rank)]
    if isinstance(node, nodes.raw):
        return [replace(draft, place=place) for draft in read_html_fragment(node.astext(), omissions)]
    if isinstance(node, nodes.FixedTextElement) and not isinstance(node, nodes.math_block):
        return [block("code", _text(node), place)]
    if isinstance(node, nodes.TextElement | nodes.line_block | nodes.option_list_item | nodes.image):
        return [_draft("paragraph", list(_runs(node)), place, _links(node))]
    if isinstance(node, nodes.tgroup):
        return _table(node)
    if isinstance(node, nodes.system_message):
        # What docutils could not parse is kept, and its complaint is not.
        return [block("code", source.astext()) for source in node.findall(nodes.literal_block)]
    return _container(node, omissions, rank, depth)


def _draft(kind: BlockKind, runs: list[Run], place: Place, links: list[str], level: int = 0) -> Block:
    text = "".join(run.text for run in runs)
    return with_runs(block(kind, text, place, level=level, links=links), runs)


def _container(node: nodes.Element, omissions: Omissions, rank: int, depth: int) -> list[Block]:
    if isinstance(node, nodes.section):
        rank += 1
    if isinstance(node, nodes.bullet_list | nodes.enumerated_list):
        depth += 1
    has_term = isinstance(node, nodes.field | nodes.definition_list_item)
    blocks = []
    for child in node.children[1:] if has_term else node.children:
        if isinstance(child, nodes.Element):
            blocks += _blocks(child, omissions, rank, depth)
    if label := _label(node):
        links = _links(node.children[0]) if has_term else []
        blocks = _with_label(blocks, label, links, Place(line=node.line or 0))
    if isinstance(node, nodes.field) and len(blocks) == 1:
        blocks[0] = replace(blocks[0], kind="field", sentences=(text_of(blocks[0]).replace("\n", " "),))
    if isinstance(node, nodes.list_item) and blocks and blocks[0].kind == "paragraph":
        blocks[0] = replace(blocks[0], kind="item", level=depth, number=node.get("number", 0))
    if isinstance(node, nodes.block_quote):
        return [replace(draft, kind="quote") if draft.kind == "paragraph" else draft for draft in blocks]
    return blocks


def _with_label(blocks: list[Block], label: list[Run], links: list[str], place: Place) -> list[Block]:
    if not blocks or blocks[0].kind != "paragraph":
        return [_draft("paragraph", label, place, links), *blocks]
    first = blocks[0]
    runs = [*label, Run(" "), *runs_of(first)]
    return [_draft("paragraph", runs, first.place, [*links, *first.links]), *blocks[1:]]


def _label(node: nodes.Element) -> list[Run]:
    """Give what is shown before the node's text: a term, a note's mark, an item's label or "Warning:"."""
    if isinstance(node, nodes.field | nodes.definition_list_item):
        term = list(_runs(node.children[0]))
        is_closed = _text(node.children[0]).endswith((".", "?", "!", ":"))
        return term if is_closed else [*term, Run(":")]
    if isinstance(node, nodes.footnote | nodes.citation) and isinstance(node.next_node(), nodes.label):
        return [Run(note_mark(node.children[0].astext()))]
    if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
        return [Run(f"{node.tagname.capitalize()}:")]
    if isinstance(node, nodes.list_item) and "label" in node:
        return [Run(node["label"])]
    return []


def _table(group: nodes.tgroup) -> list[Block]:
    builder = TableBuilder()
    builder.links = _links(group)
    header_rows = 0
    for part in group.children:
        if isinstance(part, nodes.thead):
            header_rows = len(part.children)
        for row in part.children:
            builder.start_row()
            for entry in row.children:
                if isinstance(entry, nodes.entry):
                    row_span = entry.get("morerows", 0) + 1
                    column_span = entry.get("morecols", 0) + 1
                    builder.add_cell(list(_runs(entry)), row_span=row_span, column_span=column_span)
    return builder.to_blocks(header_rows, Place(line=group.parent.line or 0))


def _text(node: nodes.Node) -> str:
    return "".join(run.text for run in _runs(node))


def _runs(node: nodes.Node) -> Iterator[Run]:
    if isinstance(node, nodes.system_message | nodes.comment):
        return
    if isinstance(node, nodes.footnote_reference | nodes.citation_reference):
        yield Run(note_mark(node.astext()))
    elif isinstance(node, nodes.math | nodes.math_block):
        yield _formula(node)
    elif isinstance(node, nodes.superscript):
        yield Run(raised(node.astext()))
    elif isinstance(node, nodes.subscript):
        yield Run(lowered(node.astext()))
    elif isinstance(node, nodes.literal | nodes.literal_block | nodes.option_group):
        yield Run(node.astext(), is_code=True)
    elif isinstance(node, nodes.Text | nodes.image):
        yield Run(node.astext())
    else:
        yield from _runs_of_children(node)


def _runs_of_children(node: nodes.Node) -> Iterator[Run]:
    if isinstance(node, nodes.list_item) and ("label" in node or "number" in node):
        yield Run(f"{node['label']} " if "label" in node else f"{node['number']}. ")
    for index, child in enumerate(node.children):
        if index and not isinstance(node, nodes.TextElement):
            yield Run(" ")
        yield from _runs(child)


def _formula(node: nodes.math | nodes.math_block) -> Run:
    latex = node.astext().strip()
    if not latex:
        return Run("")
    is_display = isinstance(node, nodes.math_block)
    # Sphinx aligns the lines of a displayed formula without being told.
    if is_display and "\\\\" in latex and "\\begin" not in latex:
        latex = f"\\begin{{aligned}}{latex}\n\\end{{aligned}}"
    return tex_run(latex, is_display=is_display)


def _links(node: nodes.Node) -> list[str]:
    links = []
    for reference in node.findall(nodes.reference):
        links += [reference.get("refuri", ""), reference.get("label", "")]
    return links

"""Reads the text of a SmartArt diagram, in any Office file, as a nested list."""

from collections import defaultdict

from citewiki.convert.blocks import block
from citewiki.convert.office.drawing_text import Element, plain_text
from citewiki.core.records.documents import Block


def smart_art_blocks(data_model: Element) -> list[Block]:
    """Walk the diagram's tree, which gives the logical order wherever the layout puts the boxes."""
    texts = {}
    pending: list[tuple[str, int]] = []
    for point in data_model.iterfind("{*}ptLst/{*}pt"):
        body = point.find("{*}t")
        if body is not None:
            texts[point.get("modelId")] = plain_text(body)
        if point.get("type") == "doc":
            pending.append((point.get("modelId"), 0))

    connections = defaultdict(list)
    for connection in data_model.iterfind("{*}cxnLst/{*}cxn"):
        if connection.get("type", "parOf") == "parOf":
            connections[connection.get("srcId")].append(connection)

    blocks = []
    while pending:
        point_id, depth = pending.pop()
        if text := texts.pop(point_id, ""):
            blocks.append(block("item", text, level=max(depth, 1)))
        # Each point's connections are taken out as they are used, so a cycle comes to an end.
        children = sorted(connections.pop(point_id, []), key=lambda child: int(child.get("srcOrd", 0)))
        for connection in reversed(children):
            # The arrows that lead to a box and on to the next one can carry labels.
            for role in ("sibTransId", "destId", "parTransId"):
                pending.append((connection.get(role), depth + 1))
    return blocks

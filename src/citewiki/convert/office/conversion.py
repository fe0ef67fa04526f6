"""What a reader of slides or of OpenDocument collects besides its blocks."""

from collections.abc import Iterable

from citewiki.convert.blocks import block
from citewiki.convert.images import image_block
from citewiki.convert.inline.styled_text import gap_mark
from citewiki.convert.inline.symbol_fonts import SYMBOL_GAP
from citewiki.convert.omissions import Omissions
from citewiki.convert.tables.block_tables import TableBuilder
from citewiki.core.records.documents import Block, Image


class Conversion:
    """The images and the omissions of one file."""

    def __init__(self) -> None:
        self.images: list[Image] = []
        self.omissions = Omissions()
        self.tables = TableBuilder()

    def picture(self, image: Image | None, alternative: str) -> Block:
        """`image` is None for a picture that is only linked, or of a kind that cannot be shown."""
        if image:
            self.images.append(image)
            return image_block(alternative, image)
        self.omissions.add("linked or vector images")
        return image_block(alternative.strip() or gap_mark("image"))

    def gap(self, what: str) -> Block:
        """Mark and report something that cannot be read. `what` is a noun whose plural ends in s."""
        self.omissions.add(f"{what}s")
        return block("paragraph", gap_mark(what))

    def shown_images(self, blocks: Iterable[Block]) -> list[Image]:
        """The images that the blocks show. Those of hidden shapes are not kept."""
        names = {draft.image for draft in blocks}
        return [image for image in self.images if image.name in names]

    def warnings(self, blocks: Iterable[Block]) -> list[str]:
        unknown_symbols = Omissions()
        for draft in blocks:
            unknown_symbols.add("unknown symbols", "".join(draft.sentences).count(SYMBOL_GAP))
        return [*self.omissions.warnings(), *unknown_symbols.warnings()]

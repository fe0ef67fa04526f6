"""An image alone. It is kept, and `images` then reads it by OCR."""

from citewiki.convert.compose import compose
from citewiki.convert.files import SAVE_AGAIN, File, Format
from citewiki.convert.images import image_block, kept_image
from citewiki.core.records.documents import Document


def read(file: File) -> list[Document]:
    image = kept_image(file.data)
    if image is None:
        raise file.unreadable("it is no PNG, JPEG, GIF, WebP, BMP or TIFF image", SAVE_AGAIN)
    return [compose(file.stem, [image_block(file.stem, image)], kind="image", images=[image])]


FORMAT = Format((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"), read, isolated=True)

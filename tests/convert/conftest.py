import io
import zipfile

import pytest
from reportlab.pdfgen.canvas import Canvas

from citewiki.convert import convert


@pytest.fixture
def texts(vault):
    """Ingest a file, and give the text of each source in it, without Markdown's escapes."""

    def ingest(name, content, *arguments):
        sources = vault.add(name, content, *arguments)["sources"]
        return [vault.read(source["text_path"]).replace("\\", "") for source in sources]

    return ingest


@pytest.fixture
def text(texts):
    def ingest(name, content, *arguments):
        (only,) = texts(name, content, *arguments)
        return only

    return ingest


@pytest.fixture
def where(vault):
    """The place of these words in the file that was ingested."""

    def find(words):
        (path,) = vault.inbox.iterdir()
        blocks = []
        for document in convert(path.name, path.read_bytes()):
            blocks.extend(document.blocks)
        return next(str(block.place) for block in blocks if words in " ".join(block.sentences).lower())

    return find


@pytest.fixture
def zipped():
    def make(entries):
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
        return saved.getvalue()

    return make


@pytest.fixture
def pdf():
    """A page is a list of (x, y, text) or (x, y, text, size), or a picture that fills it."""

    def make(*pages, **options):
        canvas = Canvas(io.BytesIO(), pagesize=(612, 792), **options)
        for page in pages:
            if not isinstance(page, list):
                canvas.drawInlineImage(page, 0, 0, 612, 792)
            for x, y, words, *size in page if isinstance(page, list) else ():
                canvas.setFont("Helvetica", *size or [10])
                canvas.drawString(x, y, words)
            canvas.showPage()
        return canvas.getpdfdata()

    return make


@pytest.fixture
def picture():
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (612, 792), "white")
    ImageDraw.Draw(image).text((40, 60), "The sluice opens at dawn", fill="black", font_size=36)
    return image


@pytest.fixture
def png(picture):
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()

"""The images on the page of a source, each with what a model saw in it."""

from itertools import groupby

from citewiki.core.records.documents import UNNAMED_IMAGE, is_formula_label
from citewiki.core.records.sources import Quote, Source
from citewiki.render.image_files import embed_image
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.text.escaping import escape
from citewiki.text.sentences import join_sentences

_MAX_IMAGES = 12


def add_images(layout: PageLayout, source: Source) -> None:
    """Add the images that the vault keeps. No other is shown: opening a page must not call on a server."""
    sentences = layout.view.sentences(source.id)
    images = _sentences_by_image(sentences)
    is_image_file = source.metadata.kind == "image"
    if not is_image_file:
        # A formula means little apart from its sentence, so it is shown only in the source's text.
        images = {name: quotes for name, quotes in images.items() if not is_formula_label(quotes[0].text)}
    if not images or "images" in layout.leave_out:
        return
    if not is_image_file:
        layout.add_heading("images")
    for name in list(images)[:_MAX_IMAGES]:
        _add_image(layout, source, name, images[name])
    if len(images) > _MAX_IMAGES:
        more = escape(layout.more_label(len(images) - _MAX_IMAGES))
        layout.add("rest:images", f"*{more}:* {page_link(source.text_path, layout.words['full_text'])}")
    if all(sentence.kind == "image" for sentence in sentences):
        layout.add("unread", f"*{layout.translate('unread_image')}*")


def _sentences_by_image(sentences: list[Quote]) -> dict[str, list[Quote]]:
    """Return the label and the description of each image where it first stands, by the image's name."""
    images: dict[str, list[Quote]] = {}
    for name, group in groupby(sentences, key=lambda sentence: sentence.image):
        if name:
            images.setdefault(name, list(group))
    return images


def _add_image(layout: PageLayout, source: Source, name: str, sentences: list[Quote]) -> None:
    layout.add(f"image:{name}", embed_image(source, name))
    label = sentences[0]
    label_text = "" if label.text in (UNNAMED_IMAGE, source.metadata.title) else label.text
    caption = " · ".join(filter(None, [label_text, label.location]))
    if caption:
        layout.add(f"caption:{name}", page_link(source.text_path, caption, f"^{label.block}"))
    description = [sentence.text for sentence in sentences if sentence.kind == "description"]
    if description:
        text = escape(join_sentences(description))
        layout.add(f"description:{name}", f"{text} *({layout.translate('description')})*")
        layout.summary = layout.summary or description[0]

"""The images of a source on its page, each with what a model saw in it."""

from itertools import groupby

from citewiki.core.records.documents import UNNAMED_IMAGE, is_formula_label
from citewiki.core.records.sources import Quote, Source
from citewiki.render.image_files import embed
from citewiki.render.links import page_link
from citewiki.render.page_layout import PageLayout
from citewiki.text.escaping import escape
from citewiki.text.sentences import join_sentences

_MOST_SHOWN = 12


def add_images(sheet: PageLayout, source: Source) -> None:
    """Only kept images are shown: opening a page must not call on anyone's server."""
    sentences = sheet.view.sentences(source.id)
    images: dict[str, list[Quote]] = {}
    for name, own in groupby(sentences, lambda quote: quote.image):
        if name:
            images.setdefault(name, list(own))
    if source.metadata.kind != "image":
        # A formula means little apart from its sentence, so it is shown only in the source's text.
        images = {name: about for name, about in images.items() if not is_formula_label(about[0].text)}
    if not images or "images" in sheet.leave_out:
        return
    if source.metadata.kind != "image":
        sheet.heading("images")
    for name, about in list(images.items())[:_MOST_SHOWN]:
        _add_image(sheet, source, name, about)
    if len(images) > _MOST_SHOWN:
        more = sheet.words["continued"].format(count=len(images) - _MOST_SHOWN)
        sheet.add("rest:images", f"*{escape(more)}:* {page_link(source.text_path, sheet.words['full_text'])}")
    if all(quote.kind == "image" for quote in sentences):
        sheet.add("unread", f"*{sheet.say('unread_image')}*")


def _add_image(sheet: PageLayout, source: Source, name: str, about: list[Quote]) -> None:
    sheet.add(f"image:{name}", embed(source, name))
    label = about[0]
    caption = [label.text if label.text not in (UNNAMED_IMAGE, source.metadata.title) else "", label.location]
    if any(caption):
        link = page_link(source.text_path, " · ".join(filter(None, caption)), f"^{label.block}")
        sheet.add(f"caption:{name}", link)
    if described := [quote.text for quote in about if quote.kind == "description"]:
        sheet.add(
            f"description:{name}", f"{escape(join_sentences(described))} *({sheet.say('description')})*"
        )
        sheet.summary = sheet.summary or described[0]

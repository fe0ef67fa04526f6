"""`describe`: what a model that can see finds in a source's images, as blocks of their own kind."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from citewiki.core.records.documents import Block, Image, InlineSpan, is_formula_label
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.describe.task import DESCRIBE, can_be_sent, image_task
from citewiki.pipeline.documents import ClassifiedDocument, with_descriptions
from citewiki.store.schema import Schema
from citewiki.store.withheld import withheld_path
from citewiki.text.patterns import lazy_compile
from citewiki.text.quotes import identify_blocks
from citewiki.text.secrets.redaction import without_images_of_credentials
from citewiki.text.sentences import one_line, split_sentences

_MOST_FIGURES = 12
_MOST_FORMULAS = 200
"""Of one source in one ingest. A formula's image is small, and the text has a hole without it."""
_SMALLEST_FIGURE = 2_000
"""Bytes. In a document, a smaller image is an icon or a rule."""
_DELIMITERS = lazy_compile(r"(?s)```\w*\n(.*)```|\$\$(.*)\$\$|\$(.*)\$|\\\[(.*)\\\]|\\\((.*)\\\)")

_ShownImage = tuple[Block, Image]


def describe_images(
    runner: TaskRunner, schema: Schema, documents: list[ClassifiedDocument]
) -> list[ClassifiedDocument]:
    """Return the documents with their images described. An image whose task fails stays without."""
    if not runner.has_model(DESCRIBE.kind):
        return documents
    return runner.map(partial(_describe, runner, schema), documents)


def _describe(runner: TaskRunner, schema: Schema, document: ClassifiedDocument) -> ClassifiedDocument:
    source = document.source
    if not (document.needs_reading or document.incoming.afresh):
        return document
    undescribed = list(_undescribed(document))
    if runner.outbound.masks([source.id]) or source.id in runner.local_only_sources(DESCRIBE.kind):
        kept_back = "Its images are kept, but not described, since they may not be sent to this model."
        return replace(document, warnings=(kept_back,) if undescribed else ())
    sendable = [(block, image) for block, image in undescribed if can_be_sent(image)]
    chosen, warnings = _choose_images(sendable)
    if unsendable_count := len(undescribed) - len(sendable):
        cause = "being BMP, TIFF or over 3.75 MB"
        warnings.append(f"Images not described, {cause}: {unsendable_count}. Save them as smaller JPEGs.")

    tasks = [image_task(schema, source, block, image) for block, image in chosen]
    descriptions = []
    unread_count = 0
    for (block, _), answer in zip(chosen, runner.map(runner.ask_or_error, tasks), strict=True):
        if isinstance(answer, TaskFailedError):
            warnings.append(f"An image is kept, but not described. {answer.reason}")
            continue
        description = _as_description(block, answer.content.description, source.metadata.language)
        if description.sentences:
            descriptions.append(description)
        else:
            unread_count += _shows_formula(block)
    if unread_count:
        warnings.append(f"Formulas that the model could not transcribe: {unread_count}.")

    document = replace(document, warnings=tuple(dict.fromkeys(warnings)))
    if not descriptions:
        return document
    blocks = identify_blocks(source.id, with_descriptions(document.blocks, descriptions))
    state: Literal["updated", "added"] = "updated" if document.old else "added"
    return _without_shown_credentials(replace(document, blocks=blocks, state=state, needs_reading=True))


def _shows_formula(block: Block) -> bool:
    return is_formula_label(block.sentences[0])


def _choose_images(images: list[_ShownImage]) -> tuple[list[_ShownImage], list[str]]:
    """Give the figures and the formulas that this ingest takes, and a warning about the rest of each."""
    figures = [(block, image) for block, image in images if not _shows_formula(block)]
    formulas = [(block, image) for block, image in images if _shows_formula(block)]
    chosen = []
    warnings = []
    for members, limit, what in (
        (figures, _MOST_FIGURES, "Images not described"),
        (formulas, _MOST_FORMULAS, "Formulas not transcribed"),
    ):
        chosen += members[:limit]
        if len(members) > limit:
            warnings.append(
                f"{what} yet: {len(members) - limit}. Each ingest with --again takes {limit} more."
            )
    return chosen, warnings


def _as_description(shown: Block, reply: str, language: str) -> Block:
    """Make the block that follows an image. It has no sentences if the model had nothing to say."""
    description = Block("description", (), place=shown.place, voice="model", image=shown.image)
    if not _shows_formula(shown):
        return replace(description, sentences=split_sentences(reply, language))
    latex = reply.strip()
    while delimited := _DELIMITERS.fullmatch(latex):
        latex = delimited[delimited.lastindex or 0].strip()
    if not one_line(latex):
        return description
    formula = f"$${one_line(latex)}$$"
    return replace(description, sentences=(formula,), code=((InlineSpan(0, len(formula), "formula"),),))


def _without_shown_credentials(document: ClassifiedDocument) -> ClassifiedDocument:
    """An image in which the model has read a credential is left out, and a new original is withheld."""
    blocks = without_images_of_credentials(document.blocks)
    if blocks == document.blocks:
        return document
    *older, version = document.source.versions
    if not (document.old and version in document.old.versions):
        version = replace(version, path=withheld_path(version.path))
    source = replace(document.source, versions=(*older, version))
    note = f"{document.incoming.name}: an image shows a credential, and is withheld. The model has seen it."
    return replace(document, source=source, blocks=blocks, warnings=(*document.warnings, note))


def _undescribed(document: ClassifiedDocument) -> Iterator[_ShownImage]:
    described = {block.image for block in document.blocks if block.kind == "description"}
    has_text = any(block.kind != "image" and block.voice == "author" for block in document.blocks)
    images = {image.name: image for image in document.incoming.document.images if image.name not in described}
    for block in document.blocks:
        image = images.pop(block.image, None)
        if image and (len(image.data) >= _SMALLEST_FIGURE or _shows_formula(block) or not has_text):
            yield block, image

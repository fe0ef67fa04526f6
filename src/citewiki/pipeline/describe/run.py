"""`describe`: what a model that can see finds in a source's images, as blocks of their own kind."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from citewiki.core.records.documents import Block, Image
from citewiki.pipeline.describe.task import can_be_sent, image_task
from citewiki.pipeline.documents import ClassifiedDocument, with_descriptions
from citewiki.pipeline.transaction import Transaction
from citewiki.store.withheld import withheld_path
from citewiki.text.quotes import identify_blocks
from citewiki.text.secrets.redaction import without_images_of_credentials
from citewiki.text.sentences import split_sentences

_MOST_DESCRIBED = 12
"""Images of one source in one ingest."""
_SMALLEST_FIGURE = 2_000
"""Bytes. In a document, a smaller image is an icon or a rule."""


def describe(
    transaction: Transaction, own: ClassifiedDocument, refusals: Mapping[str, str]
) -> ClassifiedDocument:
    """`refusals` has the error of each task that failed. The source lands without those descriptions."""
    if not transaction.runner.has_model("describe") or not (own.needs_reading or own.incoming.afresh):
        return own
    undescribed = list(_undescribed(own))
    if transaction.runner.outbound.masks([own.source.id]) or own.source.id in transaction.runner.withheld(
        "describe"
    ):
        kept_back = "Its images are kept, but not described, since they may not be sent to this model."
        return replace(own, warnings=(kept_back,) if undescribed else ())
    fit = [(block, image) for block, image in undescribed if can_be_sent(image)]
    tasks = [
        (block, image_task(transaction.schema, own.source, block, image))
        for block, image in fit[:_MOST_DESCRIBED]
    ]
    asked = [(block, task) for block, task in tasks if task.id not in refusals]
    answers = transaction.runner.each(transaction.runner.ask, [task for _, task in asked])
    descriptions = [
        Block("description", sentences, place=block.place, voice="model", image=block.image)
        for (block, _), answer in zip(asked, answers, strict=True)
        if (sentences := split_sentences(answer.content.description, own.source.metadata.language))
    ]
    failures = (refusals[task.id] for _, task in tasks if task.id in refusals)
    warnings = _warnings(failures, unfit=len(undescribed) - len(fit), left=len(fit) - len(tasks))
    own = replace(own, warnings=tuple(warnings))
    if not descriptions:
        return own
    blocks = identify_blocks(own.source.id, with_descriptions(own.blocks, descriptions))
    own = replace(own, blocks=blocks, state="updated" if own.old else "added", needs_reading=True)
    return _without_shown_credentials(own)


def _without_shown_credentials(admitted: ClassifiedDocument) -> ClassifiedDocument:
    """An image in which the model has read a credential is left out, and a new original is withheld."""
    blocks = without_images_of_credentials(admitted.blocks)
    if blocks == admitted.blocks:
        return admitted
    *older, version = admitted.source.versions
    if not (admitted.old and version in admitted.old.versions):
        version = replace(version, path=withheld_path(version.path))
    source = replace(admitted.source, versions=(*older, version))
    note = f"{admitted.incoming.name}: an image shows a credential, and is withheld. The model has seen it."
    return replace(admitted, source=source, blocks=blocks, warnings=(*admitted.warnings, note))


def _undescribed(own: ClassifiedDocument) -> Iterator[tuple[Block, Image]]:
    described = {block.image for block in own.blocks if block.kind == "description"}
    has_text = any(block.kind != "image" and block.voice == "author" for block in own.blocks)
    images = {image.name: image for image in own.incoming.document.images if image.name not in described}
    for block in own.blocks:
        if (image := images.pop(block.image, None)) and (len(image.data) >= _SMALLEST_FIGURE or not has_text):
            yield block, image


def _warnings(failures: Iterable[str], *, unfit: int, left: int) -> Iterator[str]:
    for failure in dict.fromkeys(failures):
        yield f"An image is kept, but not described. {failure}"
    if unfit:
        yield f"Images not described, being BMP, TIFF or over 3.75 MB: {unfit}. Save them as smaller JPEGs."
    if left:
        yield f"Images not described yet: {left}. Each ingest with --again takes {_MOST_DESCRIBED} more."

"""Smaller inputs for a `write` task that was too long for its model."""

from collections.abc import Container

from citewiki.core.records.tasks import Json
from citewiki.grounding.markdown.marks import MARK, Reference, format_references, read_mark, read_references
from citewiki.pipeline.shorten_task import SentenceId, sentences_around, sentences_in, with_sentences

_LARGEST_SHORTENED_SHARE = 0.7
"""An input with no more than this share of the sentences is tried before a page's claims are halved."""


def smaller_inputs(task_input: Json) -> list[Json]:
    """Halve the pages. For one page, keep only the text around its new claims, and then halve those.

    Return no input where nothing is left to take away.
    """
    pages = task_input["pages"]
    if len(pages) > 1:
        middle = len(pages) // 2
        return [_for_pages(task_input, pages[:middle]), _for_pages(task_input, pages[middle:])]
    shortened = _for_pages(task_input, pages)
    old_size = len(_shown_sentences(task_input))
    new_size = len(_shown_sentences(shortened))
    if new_size < _LARGEST_SHORTENED_SHARE * old_size:
        return [shortened]
    new_sentences = []
    for reference in read_references(pages[0].get("new", ""))[0]:
        new_sentences += [(reference.key, number) for number in range(reference.first, reference.last + 1)]
    if len(new_sentences) < 2:
        return [shortened] if new_size < old_size else []
    middle = len(new_sentences) // 2
    halves = (new_sentences[:middle], new_sentences[middle:])
    return [_for_pages(task_input, [pages[0] | {"new": _as_references(half)}]) for half in halves]


def _for_pages(task_input: Json, pages: list[Json]) -> Json:
    """A repair needs what its failed passages cite, and any other task what is new to its pages."""
    references: list[Reference] = []
    for page in pages:
        references += read_references(page.get("new", ""))[0]
        if "problems" in task_input:
            for mark in MARK.finditer(page["markdown"]):
                references += read_mark(mark[0]).references
    for conflict in task_input.get("conflicts", ()):
        references += read_references(", ".join(conflict["answers"]))[0]
    smaller = _with_sentences(task_input, sentences_around(references)) | {"pages": pages}
    titles = {page["title"] for page in pages}
    for name in ("problems", "sent_back"):
        if name in task_input:
            smaller[name] = [entry for entry in task_input[name] if entry["page"] in titles]
    return smaller


def _with_sentences(task_input: Json, wanted: Container[SentenceId]) -> Json:
    """What the writer asked for is as long as it chose, so each smaller input has the first half of that."""
    smaller = task_input | {"sources": with_sentences(task_input["sources"], wanted)}
    if more := task_input.get("more"):
        added = sentences_in(more["sources"])
        smaller["more"] = more | {"sources": with_sentences(more["sources"], set(added[: len(added) // 2]))}
    return smaller


def _shown_sentences(task_input: Json) -> list[SentenceId]:
    return sentences_in([*task_input["sources"], *task_input.get("more", {}).get("sources", ())])


def _as_references(sentences: list[SentenceId]) -> str:
    references: list[Reference] = []
    for key, number in sentences:
        if references and (references[-1].key, references[-1].last) == (key, number - 1):
            references[-1] = Reference(key, references[-1].first, number)
        else:
            references.append(Reference(key, number, number))
    return format_references(references)

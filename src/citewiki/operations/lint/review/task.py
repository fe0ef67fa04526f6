"""Builds the `review` task from a page's main quotes and their sources."""

from collections.abc import Sequence

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Task, without_empty_values
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.operations.lint.review.reply import REVIEW, ReviewReply
from citewiki.store.schema import Schema
from citewiki.store.view import View
from citewiki.text.sentences import shorten

REVIEW_STEP = ModelStep(kind=REVIEW, prompt=load_prompt(__package__), reply=ReviewReply)

_MAX_QUOTE_LENGTH = 400


def review_task(view: View, schema: Schema, page: Page, quotes: Sequence[Quote]) -> Task[ReviewReply]:
    source_ids = dict.fromkeys(quote.source for quote in quotes)
    source_keys = {source_id: f"s{number}" for number, source_id in enumerate(source_ids, 1)}
    sources = {}
    for source_id, key in source_keys.items():
        metadata = view.source(source_id).metadata
        sources[key] = without_empty_values(
            {"title": metadata.title, "date": metadata.date, "standing": metadata.standing}
        )
    claims = []
    for quote in quotes:
        claims.append({"source": source_keys[quote.source], "quote": shorten(quote.text, _MAX_QUOTE_LENGTH)})
    task_input = {"purpose": schema.purpose, "page": page.title, "sources": sources, "claims": claims}
    # The page's title comes from a source too, which may be none of those that are quoted.
    seen_sources = {*source_ids, *view.sources_naming(page.title)[:1]}
    return REVIEW_STEP.task(schema, task_input, saw=tuple(sorted(seen_sources)))

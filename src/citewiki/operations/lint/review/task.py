"""The `review` task: a page's main quotes, with their sources."""

from collections.abc import Sequence

from citewiki.core.records.pages import Page
from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Task, given
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.operations.lint.review.reply import REVIEW, ReviewReply
from citewiki.store.schema import Schema
from citewiki.store.view import View
from citewiki.text.sentences import shorten

REVIEW_STEP = ModelStep(kind=REVIEW, prompt=load_prompt(__package__), reply=ReviewReply)

_QUOTE_LENGTH = 400


def review_task(view: View, schema: Schema, page: Page, quotes: Sequence[Quote]) -> Task[ReviewReply]:
    source_ids = dict.fromkeys(quote.source for quote in quotes)
    keys = {source_id: f"s{number}" for number, source_id in enumerate(source_ids, 1)}
    sources = {}
    for source_id, key in keys.items():
        metadata = view.source(source_id).metadata
        sources[key] = given({"title": metadata.title, "date": metadata.date, "standing": metadata.standing})
    claims = [{"source": keys[quote.source], "quote": shorten(quote.text, _QUOTE_LENGTH)} for quote in quotes]
    task_input = {"purpose": schema.purpose, "page": page.title, "sources": sources, "claims": claims}
    saw = {*source_ids, *view.sources_naming(page.title)[:1]}
    return REVIEW_STEP.task(schema, task_input, saw=tuple(sorted(saw)))

"""The `link` task: new names, each with the known names that look like it."""

from citewiki.core.records.sources import Quote
from citewiki.core.records.tasks import Json, Task, without_empty_values
from citewiki.llm.step import ModelStep, first_version, load_prompt
from citewiki.pipeline.link.reply import LinkReply
from citewiki.store.queries import subject_statistics
from citewiki.store.schema import Schema
from citewiki.store.view import View
from citewiki.text.sentences import shorten

LINK = ModelStep(
    kind="link",
    prompt=load_prompt(__package__),
    reply=LinkReply,
    version=first_version("link"),
    accepts_objections=True,
)

_MAIN_SUBJECTS = 100
"""These are shown by name alone, since a translation or a synonym does not look like what it means."""
_QUOTE_LENGTH = 140


def link_task(
    view: View, schema: Schema, similar: dict[str, list[str]], names: dict[str, str]
) -> Task[LinkReply]:
    """`similar` has the keys that look like each new key, and `names` the spelling of each key."""
    main_keys = [key for key in names if key not in similar][:_MAIN_SUBJECTS]
    quotes = {key: _best_quote(view, key) for key in set(similar).union(*similar.values())}
    saw = {quote.source for quote in quotes.values() if quote}
    for key in {*main_keys, *quotes}:
        saw.update(view.sources_naming(names[key])[:1])

    def describe(label: str, key: str) -> Json:
        quote = quotes[key]
        return without_empty_values(
            {label: names[key], "quote": shorten(quote.text, _QUOTE_LENGTH) if quote else ""}
        )

    new_names = []
    for key, similar_keys in similar.items():
        candidates = [describe("subject", similar_key) for similar_key in similar_keys]
        new_names.append(describe("name", key) | {"candidates": candidates})
    task_input = {"subjects": [names[key] for key in main_keys], "names": new_names}
    return LINK.task(schema, task_input, saw=tuple(sorted(saw)))


def _best_quote(view: View, key: str) -> Quote | None:
    filings = view.filings_in([key], subject_statistics.leading_sources(view, [key], 1))
    best = min(filings, key=lambda filing: (filing.mention, filing.rank), default=None)
    return best.quote if best else None

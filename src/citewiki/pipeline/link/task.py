"""The `link` task: new names, each with the known names that look like it."""

from citewiki.core.records.tasks import Json, Task, given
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
    view: View, schema: Schema, near: dict[str, list[str]], names: dict[str, str]
) -> Task[LinkReply]:
    """`near` has the look-alikes of each new name, and `names` the spelling of each key."""
    main = [key for key in names if key not in near][:_MAIN_SUBJECTS]
    shown = {*main, *near, *(other for others in near.values() for other in others)}
    saw = {source for key in shown for source in view.sources_naming(names[key])[:1]}

    def described(field: str, key: str) -> Json:
        filings = view.filings_in([key], subject_statistics.leading_sources(view, [key], 1))
        best = min(filings, key=lambda filing: (filing.mention, filing.rank), default=None)
        saw.update([best.quote.source] if best else [])
        return given({field: names[key], "quote": best and shorten(best.quote.text, _QUOTE_LENGTH)})

    listed = [
        described("name", key) | {"candidates": [described("subject", other) for other in others]}
        for key, others in near.items()
    ]
    task_input = {"subjects": [names[key] for key in main], "names": listed}
    return LINK.task(schema, task_input, saw=tuple(sorted(saw)))

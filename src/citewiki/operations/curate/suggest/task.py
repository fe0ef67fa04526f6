"""The `suggest` task: the schema, and an outline of what the wiki holds."""

from collections import Counter

from citewiki.core.records.tasks import Task
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.operations.curate.suggest.reply import SuggestReply
from citewiki.store.schema import Schema
from citewiki.store.view import View

SUGGEST = ModelStep(kind="suggest", prompt=load_prompt(__package__), reply=SuggestReply)

_MOST_PAGES = 150


def suggest_task(view: View, schema: Schema, text: str) -> Task[SuggestReply]:
    sources = view.sources()
    pages = sorted((page for page in view.pages() if page.keys), key=lambda page: -len(page.offered))
    languages = Counter(filter(None, (source.metadata.language for source in sources)))
    task_input = {
        "schema": text.partition("\n## Workflows")[0],
        "has": {
            "purpose": schema.purpose,
            "language": schema.language,
            "tags": list(schema.tags),
            "types_without_sections": [kind.name for kind in schema.types.values() if not kind.sections],
        },
        "languages": [code for code, _ in languages.most_common()],
        "main_subjects": [card.title for card in view.busiest_subjects(10)],
        "pages": [
            {
                "title": page.title,
                "type": page.type,
                "tags": list(page.tags),
                "headings": list(dict.fromkeys(item.section for item in page.statements if item.section)),
            }
            for page in pages[:_MOST_PAGES]
        ],
    }
    return SUGGEST.task(schema, task_input, saw=tuple(sorted(source.id for source in sources)))

"""The `suggest` task: the schema, and an outline of what the wiki holds."""

from collections import Counter

from citewiki.core.records.pages import Page
from citewiki.core.records.tasks import Json, Task
from citewiki.llm.step import ModelStep, load_prompt
from citewiki.operations.curate.suggest.reply import SuggestReply
from citewiki.store.schema import Schema
from citewiki.store.view import View

SUGGEST = ModelStep(kind="suggest", prompt=load_prompt(__package__), reply=SuggestReply)

_MOST_PAGES = 150
_MAIN_SUBJECTS = 10


def suggest_task(view: View, schema: Schema, schema_text: str) -> Task[SuggestReply]:
    sources = view.sources()
    pages = [page for page in view.pages() if page.keys]
    pages.sort(key=lambda page: -len(page.offered))
    languages = Counter(source.metadata.language for source in sources if source.metadata.language)
    task_input = {
        "schema": schema_text.partition("\n## Workflows")[0],
        "has": {
            "purpose": schema.purpose,
            "language": schema.language,
            "tags": list(schema.tags),
            "types_without_sections": [kind.name for kind in schema.types.values() if not kind.sections],
        },
        "languages": [code for code, _ in languages.most_common()],
        "main_subjects": [subject.title for subject in view.busiest_subjects(_MAIN_SUBJECTS)],
        "pages": [_outline(page) for page in pages[:_MOST_PAGES]],
    }
    return SUGGEST.task(schema, task_input, saw=tuple(sorted(source.id for source in sources)))


def _outline(page: Page) -> Json:
    headings = dict.fromkeys(statement.section for statement in page.statements if statement.section)
    return {"title": page.title, "type": page.type, "tags": list(page.tags), "headings": list(headings)}

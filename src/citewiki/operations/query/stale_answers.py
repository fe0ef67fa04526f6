"""Finds the saved answers whose sources have changed, so that `refresh` can ask their questions again."""

from dataclasses import dataclass, replace

from citewiki.core.records.pages import QUERY, Page
from citewiki.core.roles import Actor
from citewiki.llm.backends import builtin
from citewiki.operations.query.question import QueryRequest
from citewiki.operations.query.save import has_passage_by_person, required_groups
from citewiki.pipeline.context import RunContext
from citewiki.pipeline.locking import reading
from citewiki.render.layouts.saved_answer import is_stale
from citewiki.store.history import audit
from citewiki.store.queries.closed_sources import has_closed_sources
from citewiki.store.vault import Vault
from citewiki.store.view import View


@dataclass(frozen=True)
class StaleAnswer:
    """A saved answer that is due to be written again."""

    page: Page
    context: RunContext
    """It sees only the sources that the page's readers see. Otherwise they would lose the answer."""

    @property
    def asking(self) -> QueryRequest:
        has_table = any(statement.position.form == "row" for statement in self.page.statements)
        return QueryRequest(self.page.title, format="table" if has_table else "text")

    @property
    def is_by_model(self) -> bool:
        return _is_by_model(self.page)


def find_stale_answers(context: RunContext, *, page_id: str = "") -> list[StaleAnswer]:
    """Return the stale answers that this context's model may replace, or only the one with this id.

    `builtin` never replaces a model's answer, and nothing replaces a person's.
    """
    has_model = context.models.backend_for("write") != builtin.NAME
    stale_answers = []
    with reading(context.vault, context.progress) as view:
        for page in view.pages_of_type(QUERY):
            if page_id and page.id != page_id:
                continue
            if has_passage_by_person(page) or (_is_by_model(page) and not has_model):
                continue
            if is_stale(view, page):
                readers_vault = _vault_for_readers(context.vault, view, page)
                stale_answers.append(StaleAnswer(page, context.with_vault(readers_vault)))
    return stale_answers


def _is_by_model(page: Page) -> bool:
    return any(statement.by != builtin.NAME for statement in page.statements)


def _vault_for_readers(vault: Vault, view: View, page: Page) -> Vault:
    if not has_closed_sources(view.index):
        return vault
    actor = Actor(audit.author_name(vault), "reviewer", required_groups(view, page.statements))
    return replace(vault, actor=actor)

"""The last step of every way of adding sources: embedding their sentences, for search by meaning."""

from functools import partial

from citewiki import search
from citewiki.core.workers import Pool
from citewiki.llm.embedders import open_embedder
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.locking import reading
from citewiki.store.vault import Vault


def embed_new_passages(vault: Vault, runner: TaskRunner, pool: Pool | None = None) -> None:
    """Embed all that the user sees and that has no vectors yet. Call this with no lock held.

    Progress, spending and any failure go to the runner's report, and its budget caps the cost.
    """
    report = runner.report
    try:
        embedder = open_embedder(vault, runner.budget, work="embedding", on_spending=report.add_spending)
        if embedder is None:
            return
        with reading(vault) as view:
            hidden_sources = view.hidden_sources
        search.embed_passages(vault, embedder, hidden_sources, partial(report.progress, "Embedding"), pool)
    except Exception as error:  # The sources are committed, and no fault of a model may hide that.
        report.add_notice(
            "Not all passages were embedded for search by meaning",
            f"{str(error).rstrip('.')}. `citewiki ingest` does the rest.",
        )

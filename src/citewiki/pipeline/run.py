"""The steps between reading and publishing."""

from citewiki import search
from citewiki.pipeline.approval.hook import check_company
from citewiki.pipeline.link.run import link_names
from citewiki.pipeline.pages.assign import settle_subjects
from citewiki.pipeline.pages.retract import follow_source
from citewiki.pipeline.reconcile.run import reconcile
from citewiki.pipeline.transaction import Transaction
from citewiki.pipeline.write.run import pages_to_write, write_pages
from citewiki.pipeline.write.seen_together import seen_together


def compile_sources(transaction: Transaction, sources: list[str]) -> None:
    """Bring the wiki in line with sources that were just entered."""
    page_ids = [*file_sources(transaction, sources), *sources]
    pages = pages_to_write(transaction, page_ids)
    reconcile(transaction, sources, seen_together=seen_together(transaction, pages))
    check_company(transaction, sources)
    report_waiting(transaction, write_pages(transaction, [page.id for page in pages], catches_up=False))


def file_sources(transaction: Transaction, sources: list[str]) -> list[str]:
    """Index the sources, link their names and settle their subjects. Return the pages that they bear on."""
    for done, source in enumerate(sources):
        transaction.report.progress("Indexing", done, len(sources))
        search.enter(transaction.index, source)
    transaction.report.progress("Linking")
    transaction.filer.finish()
    link_names(transaction, sources)
    citing = [page for source in sources for page in follow_source(transaction, source)]
    return [*settle_subjects(transaction), *citing]


def report_waiting(transaction: Transaction, waiting: dict[str, int]) -> None:
    if waiting:
        transaction.report.warnings.append(
            f"{sum(waiting.values())} claims are past a page's cap for one run, and stand there as quotes. "
            "`citewiki refresh` writes them in."
        )

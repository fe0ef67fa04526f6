"""The steps between reading and publishing."""

from citewiki import search
from citewiki.compile.approval.holding import check_company
from citewiki.compile.change import Change
from citewiki.compile.link import link_names
from citewiki.compile.reconcile import reconcile
from citewiki.compile.retract import follow_source
from citewiki.compile.settle import settle_subjects
from citewiki.pipeline.write.pages import pages_to_write, write_pages
from citewiki.pipeline.write.sight import seen_together


def compile_sources(change: Change, sources: list[str]) -> None:
    """Bring the wiki in line with sources that were just entered."""
    page_ids = [*file_sources(change, sources), *sources]
    pages = pages_to_write(change, page_ids)
    reconcile(change, sources, seen_together=seen_together(change, pages))
    check_company(change, sources)
    report_waiting(change, write_pages(change, [page.id for page in pages], catches_up=False))


def file_sources(change: Change, sources: list[str]) -> list[str]:
    """Index the sources, link their names and settle their subjects. Return the pages that they bear on."""
    for done, source in enumerate(sources):
        change.desk.report("Indexing", done, len(sources))
        search.enter(change.index, source)
    change.desk.report("Linking")
    change.filer.finish()
    link_names(change, sources)
    citing = [page for source in sources for page in follow_source(change, source)]
    return [*settle_subjects(change), *citing]


def report_waiting(change: Change, waiting: dict[str, int]) -> None:
    if waiting:
        change.warnings.append(
            f"{sum(waiting.values())} claims are past a page's cap for one run, and stand there as quotes. "
            "`citewiki refresh` writes them in."
        )

"""Search."""

from fastapi.responses import HTMLResponse, RedirectResponse

from citewiki.interfaces.web.jobs import jobs_of
from citewiki.interfaces.web.request_context import CurrentRequest, RequestContext, screen_router
from citewiki.interfaces.web.search_as_you_type import Matches, by_words, pages_named
from citewiki.interfaces.web.wiki import ReaderWiki
from citewiki.llm import encoders

router = screen_router()
_IN_BRIEF, _IN_FULL = 6, 30


@router.get("/search")
def search(visit: CurrentRequest, q: str = "") -> HTMLResponse:
    result = _by_words(visit, q, _IN_FULL)
    return visit.render(
        "search.html", title=q or "Search", result=result, offers_meaning=encoders.is_installed()
    )


@router.get("/search/brief")
def search_in_brief(visit: CurrentRequest, q: str = "") -> HTMLResponse:
    return visit.render("hits.html", result=_by_words(visit, q, _IN_BRIEF))


@router.post("/search/meaning")
def search_by_meaning(visit: CurrentRequest, q: str) -> RedirectResponse:
    """The first such search after an ingest has sentences to embed, so it is a job."""

    def work(wiki: ReaderWiki) -> Matches:
        with wiki.reading() as view:
            pages = pages_named(view, q)
        return Matches(pages, wiki.search(q, limit=_IN_FULL), q, wiki.search_warnings)

    return visit.go(jobs_of(visit).start(visit, q, "search.html", work).address)


def _by_words(visit: RequestContext, query: str, limit: int) -> Matches:
    with visit.reading() as view:
        return by_words(visit.vault, view, query, limit)

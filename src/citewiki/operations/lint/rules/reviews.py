"""What a model advised. A page has one finding of each kind, so that a dismissal outlasts rewording."""

from collections.abc import Callable, Iterator

from citewiki.core.records.decisions import PageReview
from citewiki.operations.lint.review.reply import ReviewReply
from citewiki.operations.lint.rules.rule import Problem, rule
from citewiki.operations.lint.rules.site import Site


@rule("gap", "hint", in_view=True)
def gaps(site: Site) -> Iterator[Problem]:
    """A model finds that a page leaves something out."""
    return _advised(site, lambda reply: reply.gaps, "Ingest a source that tells.")


@rule("next-question", "hint", in_view=True)
def next_questions(site: Site) -> Iterator[Problem]:
    """A model proposes what to ask next."""
    return _advised(site, lambda reply: reply.questions, "Ask it with `citewiki query QUESTION --save`.")


@rule("next-source", "hint", in_view=True)
def next_sources(site: Site) -> Iterator[Problem]:
    """A model proposes a kind of source to look for."""
    return _advised(site, lambda reply: reply.sources, "Find one, and add it with `citewiki ingest`.")


def _advised(site: Site, part: Callable[[ReviewReply], list[str]], advice: str) -> Iterator[Problem]:
    for review in site.view.decisions(PageReview):
        texts = part(ReviewReply.model_validate_json(review.reply_json))
        is_founded = all(map(site.view.find_source, review.saw))
        if texts and is_founded and (page := site.by_id.get(review.page)):
            yield Problem(page.path, f"{' '.join(texts)} ({review.by}, {review.date})", advice)

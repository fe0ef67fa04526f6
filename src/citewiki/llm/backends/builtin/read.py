"""Answers the `read` task without a language model: names a source's subjects, and picks their quotes."""

from dataclasses import asdict

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.candidates import find_candidates
from citewiki.llm.backends.builtin.claims import pick_claims
from citewiki.llm.backends.builtin.prose import Sentence, select_prose
from citewiki.llm.backends.builtin.subjects import choose_subjects
from citewiki.llm.backends.builtin.topic import extract_topic
from citewiki.text.language import guess_language

_LIKELY_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "ru")


def read(task_input: Json) -> Json:
    """Return the source's subjects and claims. A subject without a claim is left out."""
    source = task_input.get("source", {})
    prose = select_prose(task_input["sentences"])
    # A short note has no stated language.
    language = source.get("language") or _guess_language_of_opening(prose)

    candidates = find_candidates(prose, language)
    topic = extract_topic(source.get("title", ""), prose, candidates)
    subjects = choose_subjects(source, prose, candidates, has_topic=topic is not None)
    if topic is not None:
        subjects.insert(0, topic)
    claims = pick_claims(subjects, prose, source.get("focus", ""))

    names_with_claims = set()
    for claim in claims:
        names_with_claims.update(claim["about"])
    entries = [asdict(subject.entry) for subject in subjects if subject.entry.name in names_with_claims]
    return {"subjects": entries, "claims": claims}


def _guess_language_of_opening(prose: list[Sentence]) -> str:
    opening = " ".join(sentence.text for sentence in prose[:60])[:2000]
    return guess_language(opening, among=_LIKELY_LANGUAGES, head_start=3)

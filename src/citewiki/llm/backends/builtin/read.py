"""The `read` task with no language model: name a source's subjects, and pick its quotes about them."""

from dataclasses import asdict

from citewiki.core.records.tasks import Json
from citewiki.llm.backends.builtin.candidates import gather
from citewiki.llm.backends.builtin.claims import pick_claims
from citewiki.llm.backends.builtin.prose import prose_of
from citewiki.llm.backends.builtin.subjects import choose_subjects
from citewiki.llm.backends.builtin.topic import take_topic
from citewiki.text.language import guess_language

_LIKELY_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "ru")


def read(task_input: Json) -> Json:
    source = task_input.get("source", {})
    prose = prose_of(task_input["sentences"])
    # A short note has no stated language.
    opening = " ".join(sentence.text for sentence in prose[:60])[:2000]
    language = source.get("language") or guess_language(opening, among=_LIKELY_LANGUAGES, head_start=3)
    found = gather(prose, language)
    topic = take_topic(source.get("title", ""), prose, found)
    subjects = [*filter(None, [topic]), *choose_subjects(source, prose, found, has_topic=bool(topic))]
    claims = pick_claims(subjects, prose, source.get("focus", ""))
    filed = {name for claim in claims for name in claim["about"]}
    named = [asdict(subject.named) for subject in subjects if subject.named.name in filed]
    return {"subjects": named, "claims": claims}

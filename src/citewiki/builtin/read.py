"""The `read` task with no language model: name a source's subjects, and pick its quotes about them."""

from citewiki.builtin.candidates import gather
from citewiki.builtin.claims import pick_claims
from citewiki.builtin.lexicon import language_of
from citewiki.builtin.prose import prose_of
from citewiki.builtin.subjects import choose_subjects
from citewiki.builtin.topic import take_topic
from citewiki.records.replies import ReadReply
from citewiki.records.tasks import Json


def read(task_input: Json) -> ReadReply:
    source = task_input.get("source", {})
    prose = prose_of(task_input["sentences"])
    language = language_of(" ".join(sentence.text for sentence in prose[:60]), source.get("language", ""))
    found = gather(prose, language)
    topic = take_topic(source.get("title", ""), prose, found)
    subjects = [*filter(None, [topic]), *choose_subjects(source, prose, found, has_topic=bool(topic))]
    claims = pick_claims(subjects, prose, source.get("focus", ""))
    filed = {name for claim in claims for name in claim.about}
    return ReadReply(subjects=[s.named for s in subjects if s.named.name in filed], claims=claims)

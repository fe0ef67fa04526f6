"""The `read` task with no language model: name a source's subjects, and pick its quotes about them."""

from collections import defaultdict

from citewiki.builtin.lexicon import language_of
from citewiki.builtin.prose import prose_of
from citewiki.builtin.subjects import choose_subjects
from citewiki.records.replies import PickedClaim, ReadReply
from citewiki.records.tasks import Json
from citewiki.text.mentions import find_mentions
from citewiki.text.names import name_key


def read(task_input: Json) -> ReadReply:
    source = task_input.get("source", {})
    prose = prose_of(task_input["sentences"])
    language = language_of(" ".join(sentence.text for sentence in prose[:60]), source.get("language", ""))
    subjects = choose_subjects(source, prose, language)
    names = {name_key(subject.name): subject.name for subject in subjects}
    starts = {key.split()[0] for key in names}
    filed: dict[str, int] = defaultdict(int)
    claims = []
    for sentence in prose:
        keys = dict.fromkeys(key for key, _, _ in find_mentions(sentence.text, names, starts) if filed[key] < 4)
        for key in keys:
            filed[key] += 1
        if keys:
            mark = "rejected" if sentence.is_rejected else None
            claims.append(PickedClaim(sentences=[sentence.number], about=[names[k] for k in keys], mark=mark))
    return ReadReply(subjects=subjects, claims=claims)

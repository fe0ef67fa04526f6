"""Schema edits that counting alone can justify."""

from collections import Counter
from collections.abc import Iterator

from citewiki.core.records.tasks import Json

_RECURRING = 3


def suggest(task_input: Json) -> Json:
    return {
        "edits": [*_purpose(task_input), *_language(task_input), *_tags(task_input), *_sections(task_input)]
    }


def _purpose(wiki: Json) -> Iterator[Json]:
    subjects = wiki["main_subjects"][:5]
    if subjects and not any(subject.casefold() in wiki["has"]["purpose"].casefold() for subject in subjects):
        why = "The purpose names none of the main subjects, and it guides what a model files."
        yield {
            "section": "Purpose",
            "text": f"Its main subjects are {', '.join(subjects)}.",
            "append": True,
            "why": why,
        }


def _language(wiki: Json) -> Iterator[Json]:
    if len(wiki["languages"]) > 1 and not wiki["has"]["language"]:
        why = "The sources are in several languages, so the pages are too."
        yield {"section": "Language", "text": wiki["languages"][0], "why": why}


def _tags(wiki: Json) -> Iterator[Json]:
    used = Counter(tag for page in wiki["pages"] for tag in page["tags"])
    if not wiki["has"]["tags"] and (tags := sorted(tag for tag, count in used.most_common(20) if count > 1)):
        why = "These tags recur. Listing them stops near-duplicates."
        yield {"section": "Tags", "text": "\n".join(f"- {tag}" for tag in tags), "append": True, "why": why}


def _sections(wiki: Json) -> Iterator[Json]:
    for kind in wiki["has"]["types_without_sections"]:
        used = Counter(
            heading for page in wiki["pages"] if page["type"] == kind for heading in page["headings"]
        )
        if headings := [own for own, count in used.most_common(5) if count >= _RECURRING and "," not in own]:
            text, why = f"- Sections: {', '.join(headings)}", f"Several {kind} pages have these sections."
            yield {"section": "Page types", "subsection": kind, "text": text, "append": True, "why": why}

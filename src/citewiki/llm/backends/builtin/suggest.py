"""Answers the `suggest` task with the schema edits that counting alone can justify."""

from collections import Counter
from collections.abc import Iterator

from citewiki.core.records.tasks import Json

_MAX_SUBJECTS = 5
_MAX_TAGS = 20
_MAX_SECTIONS = 5
_MIN_PAGES_WITH_SECTION = 3


def suggest(task_input: Json) -> Json:
    """Return edits to the schema, from the summary of the wiki that the task gives."""
    edits: list[Json] = []
    for find_edits in (_purpose_edits, _language_edits, _tag_edits, _section_edits):
        edits += find_edits(task_input)
    return {"edits": edits}


def _purpose_edits(wiki: Json) -> Iterator[Json]:
    subjects = wiki["main_subjects"][:_MAX_SUBJECTS]
    if subjects and not any(subject.casefold() in wiki["has"]["purpose"].casefold() for subject in subjects):
        yield {
            "section": "Purpose",
            "text": f"Its main subjects are {', '.join(subjects)}.",
            "append": True,
            "why": "The purpose names none of the main subjects, and it guides what a model files.",
        }


def _language_edits(wiki: Json) -> Iterator[Json]:
    if len(wiki["languages"]) > 1 and not wiki["has"]["language"]:
        yield {
            "section": "Language",
            "text": wiki["languages"][0],
            "why": "The sources are in several languages, so the pages are too.",
        }


def _tag_edits(wiki: Json) -> Iterator[Json]:
    tag_counts: Counter[str] = Counter()
    for page in wiki["pages"]:
        tag_counts.update(page["tags"])
    recurring_tags = sorted(tag for tag, count in tag_counts.most_common(_MAX_TAGS) if count > 1)
    if recurring_tags and not wiki["has"]["tags"]:
        yield {
            "section": "Tags",
            "text": "\n".join(f"- {tag}" for tag in recurring_tags),
            "append": True,
            "why": "These tags recur. Listing them stops near-duplicates.",
        }


def _section_edits(wiki: Json) -> Iterator[Json]:
    for page_type in wiki["has"]["types_without_sections"]:
        heading_counts: Counter[str] = Counter()
        for page in wiki["pages"]:
            if page["type"] == page_type:
                heading_counts.update(page["headings"])
        headings = []
        for heading, count in heading_counts.most_common(_MAX_SECTIONS):
            # The schema separates its sections by commas.
            if count >= _MIN_PAGES_WITH_SECTION and "," not in heading:
                headings.append(heading)
        if headings:
            yield {
                "section": "Page types",
                "subsection": page_type,
                "text": f"- Sections: {', '.join(headings)}",
                "append": True,
                "why": f"Several {page_type} pages have these sections.",
            }

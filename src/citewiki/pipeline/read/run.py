"""`read`: a source's subjects and claims. It sees that source alone, part by part."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewiki.core.records.documents import Block
from citewiki.core.records.replies import NamedSubject, PickedClaim, ReadReply
from citewiki.core.records.sources import Claim, Extraction, Quote, Source, SubjectMention
from citewiki.core.records.tasks import Json, Task, given
from citewiki.grounding.markdown.numbering import sentence_words
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.store.schema import Schema
from citewiki.store.schema.instructions import instructions, task_version
from citewiki.text.names import name_key, numbers_in
from citewiki.text.quotes import citable, join_quotes, sentence_quotes
from citewiki.text.sentences import one_line, shorten

_MODEL_PART, _BUILTIN_PART = 24_000, 200_000
"""Characters at most. Most parts come out at half of this."""
_LONGEST_QUOTE = 1_200
_LONGEST_NAME = 120

ReadTasks = list[tuple[Task[ReadReply], list[Quote]]]


def read_tasks(runner: TaskRunner, schema: Schema, source: Source, blocks: Sequence[Block]) -> ReadTasks:
    quotes = list(sentence_quotes(source.id, blocks))
    sentences = [quote for quote in quotes if quote.kind != "image"]
    sentences = [quote for quote in sentences if quote.kind != "heading"] or sentences
    limit = _MODEL_PART if runner.has_model("read") else _BUILTIN_PART
    schema = schema.for_origins([source.origin])
    prompt, version = instructions("read", schema), task_version("read", schema)
    # Sentences can be equal, so each is known by its identity.
    numbers = {id(quote): number for number, quote in enumerate(citable(quotes), 1)}
    tasks = []
    for part in _parts(sentences, limit):
        in_source = tuple(numbers[id(quote)] for quote in part if id(quote) in numbers)
        task = Task(
            "read",
            prompt,
            _input(source, part),
            ReadReply,
            (source.id,),
            source_numbers=in_source,
            marked_sentences=_marked_sentences(part),
            version=version,
        )
        tasks.append((task, part))
    return tasks


def _marked_sentences(part: list[Quote]) -> dict[int, str]:
    marked = {}
    for number, quote in enumerate(part, 1):
        if quote.code and quote.kind != "code":
            marked[number] = sentence_words(quote)
    return marked


def read_sources(
    runner: TaskRunner, schema: Schema, texts: Sequence[tuple[Source, Sequence[Block]]]
) -> list[tuple[Extraction, list[str]]]:
    """Each one's reading, and what was wrong in the replies and so is not in it."""
    tasks = [read_tasks(runner, schema, source, blocks) for source, blocks in texts]
    runner.ask_ahead(task for own in tasks for task, _ in own)

    def read(done: int) -> tuple[Extraction, list[str]]:
        runner.report("Extraction", done, len(texts))
        return _reading(runner, schema, texts[done][0], tasks[done])

    return runner.each(read, range(len(texts)))


def _reading(
    runner: TaskRunner, schema: Schema, source: Source, tasks: ReadTasks
) -> tuple[Extraction, list[str]]:
    answers = runner.each(runner.ask, [task for task, _ in tasks])
    notebook, flaws = _Notebook(schema.for_origins([source.origin])), []
    for (task, part), answer in zip(tasks, answers, strict=True):
        flaws += [f"A claim was left out: {flaw}" for flaw in answer.content.flaws(task.input)]
        content = answer.content.with_families()
        for subject in content.subjects:
            notebook.name(subject)
        for claim in content.claims:
            notebook.file(claim, part)
    by = ", ".join(sorted({answer.by for answer in answers})) or runner.replier("read")
    subjects, claims = tuple(notebook.subjects.values()), tuple(notebook.claims.values())
    kinds = (answer.content.kind.casefold() for answer in answers)
    kind = next((kind for kind in kinds if kind in notebook.schema.source_kinds), "")
    return Extraction(
        by, (source.id,), subjects, claims, tuple(answer.reply for answer in answers), kind
    ), flaws


def _parts(sentences: list[Quote], limit: int) -> Iterator[list[Quote]]:
    """Cuts depend on the text around them, so an edit changes only its own part's task."""
    part: list[Quote] = []
    size, fits_whole = 0, sum(len(quote.text) for quote in sentences) <= limit
    for quote in sentences:
        if (
            part
            and not fits_whole
            and (size + len(quote.text) > limit or _is_cut(part[-1], quote, size / limit))
        ):
            yield part
            part, size = [], 0
        part.append(quote)
        size += len(quote.text)
    if part:
        yield part


def _is_cut(last: Quote, quote: Quote, fullness: float) -> bool:
    chance = zlib.crc32(quote.text.encode())
    if quote.headings != last.headings:
        return fullness > 0.6 or (fullness > 0.3 and chance % 2 == 0)
    return fullness > 0.4 and quote.block != last.block and chance % 12 == 0


def _input(source: Source, part: list[Quote]) -> Json:
    about = source.metadata
    facts = {
        "title": about.title,
        "label": about.label,
        "authors": list(about.authors[:10]),
        "date": about.date,
        "language": about.language,
        "focus": source.focus,
    }
    sentences = []
    for number, quote in enumerate(part, 1):
        opens = number == 1 or quote.headings != part[number - 2].headings
        details = {
            "heading": " > ".join(quote.headings) if opens else "",
            "kind": "" if quote.kind == "paragraph" else quote.kind,
            "speaker": quote.place.speaker,
        }
        sentences.append({"n": number, "text": quote.text} | given(details))
    return {"source": given(facts), "sentences": sentences}


class _Notebook:
    """Gathers the replies for all parts of a source."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.subjects: dict[str, SubjectMention] = {}
        self.claims: dict[str, Claim] = {}

    def name(self, subject: NamedSubject) -> SubjectMention | None:
        name = shorten(one_line(subject.name), _LONGEST_NAME)
        key = name_key(name)
        if not key:
            return None
        old = self.subjects.get(key) or SubjectMention(
            name, self.schema.subject_type(subject.type), main=False
        )
        aliases = [shorten(one_line(alias), _LONGEST_NAME) for alias in subject.aliases]
        aliases = [alias for alias in aliases if _may_be_alias(name_key(alias), key)]
        self.subjects[key] = replace(
            old, main=old.main or subject.main, aliases=tuple(dict.fromkeys([*old.aliases, *aliases]))
        )
        return self.subjects[key]

    def file(self, claim: PickedClaim, part: list[Quote]) -> None:
        if not all(1 <= number <= len(part) for number in claim.sentences):
            return
        named = (self.name(NamedSubject(name=name, main=False)) for name in claim.about if name)
        about = [naming.name for naming in named if naming]
        for run in _runs(sorted(set(claim.sentences)), part) if about else ():
            quote = replace(join_quotes(run), mark=claim.mark)
            old = self.claims.get(quote.id, Claim(quote, ()))
            self.claims[quote.id] = Claim(old.quote, tuple(dict.fromkeys([*old.about, *about])))


def _may_be_alias(alias: str, key: str) -> bool:
    """Differently numbered things are never one subject, whatever a replier says."""
    numbers, others = numbers_in(key), numbers_in(alias)
    if numbers == others:
        return alias not in ("", key)
    return bool(alias) and not (numbers and others) and not (alias.startswith(key) or key.startswith(alias))


def _runs(numbers: list[int], part: list[Quote]) -> Iterator[list[Quote]]:
    """A quote is adjacent sentences of one block. A claim that is not becomes several quotes."""
    run: list[Quote] = []
    for index, number in enumerate(numbers):
        quote = part[number - 1]
        if run and (
            number != numbers[index - 1] + 1
            or quote.block != run[-1].block
            or quote.kind == "table"
            or sum(len(own.text) for own in (*run, quote)) > _LONGEST_QUOTE
        ):
            yield run
            run = []
        run.append(quote)
    if run:
        yield run

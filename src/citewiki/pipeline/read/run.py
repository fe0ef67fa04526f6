"""`read`: a source's subjects and claims. It sees that source alone, part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Claim, Extraction, Quote, Source, SubjectMention
from citewiki.llm.errors import TaskFailedError
from citewiki.llm.runner import TaskRunner
from citewiki.pipeline.documents import ClassifiedDocument, SourceOutcome
from citewiki.pipeline.read.reply import NamedSubject, PickedClaim
from citewiki.pipeline.read.task import ReadTasks, read_tasks
from citewiki.store import ledger
from citewiki.store.schema import Schema
from citewiki.store.vault import Vault
from citewiki.text.names import name_key, numbers_in
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import one_line, shorten
from citewiki.text.subject_keys import NameUsage, possible_keys

_LONGEST_QUOTE = 1_200
_LONGEST_NAME = 120


@dataclass(frozen=True)
class ReadResult:
    extraction: Extraction
    warnings: tuple[str, ...] = ()
    """What was wrong in the replies, and so is not in the extraction."""


class UnreadSourcesError(Exception):
    """These documents' tasks have failed. The rest of their batch can be planned again without them."""

    def __init__(self, outcomes: list[SourceOutcome]) -> None:
        self.outcomes = outcomes


def read_documents(
    runner: TaskRunner, vault: Vault, schema: Schema, documents: Sequence[ClassifiedDocument]
) -> dict[str, ReadResult]:
    """Return by source the reading of each new or changed document. An unchanged text keeps its own."""
    readings = {}
    unread = []
    for document in documents:
        if document.is_changed and document.needs_reading:
            unread.append(document)
        elif document.is_changed:
            readings[document.source.id] = ReadResult(ledger.source_record(vault, document.source.id).reading)
    failures = []
    results = read_sources(runner, schema, [(document.source, document.blocks) for document in unread])
    for document, result in zip(unread, results, strict=True):
        source = document.source
        if isinstance(result, TaskFailedError):
            error = f"{document.incoming.name}: {result.reason}"
            failures.append(SourceOutcome(document.incoming.origin, "failed", source.id, error=error))
        else:
            readings[source.id] = result
    if failures:
        raise UnreadSourcesError(failures)
    return readings


def read_sources(
    runner: TaskRunner, schema: Schema, texts: Sequence[tuple[Source, Sequence[Block]]]
) -> list[ReadResult | TaskFailedError]:
    """Return each source's reading, or the error of its task that failed."""
    tasks_by_source = [read_tasks(runner, schema, source, blocks) for source, blocks in texts]
    runner.prefetch(task for task, _ in chain.from_iterable(tasks_by_source))

    def read(position: int) -> ReadResult | TaskFailedError:
        runner.report.progress("Reading", position, len(texts))
        source, _ = texts[position]
        try:
            return _reading(runner, schema, source, tasks_by_source[position])
        except TaskFailedError as error:
            return error

    return runner.each(read, range(len(texts)))


def _reading(runner: TaskRunner, schema: Schema, source: Source, tasks: ReadTasks) -> ReadResult:
    answers = runner.each(runner.ask, [task for task, _ in tasks])
    usage = NameUsage.of_quotes(chain.from_iterable(part for _, part in tasks))
    notebook = _Notebook(schema.for_origins([source.origin]), usage)
    flaws = []
    for (task, part), answer in zip(tasks, answers, strict=True):
        flaws += [f"A claim was left out: {flaw}" for flaw in answer.content.validation_errors(task.input)]
        content = answer.content.with_broader_subjects()
        for subject in content.subjects:
            notebook.name(subject)
        for claim in content.claims:
            notebook.file(claim, part)
    by = ", ".join(sorted({answer.by for answer in answers})) or runner.routing.model_name("read")
    subjects, claims = tuple(notebook.subjects.values()), tuple(notebook.claims.values())
    kinds = (answer.content.kind.casefold() for answer in answers)
    kind = next((kind for kind in kinds if kind in notebook.schema.source_kinds), "")
    reply_ids = tuple(answer.reply_id for answer in answers)
    return ReadResult(Extraction(by, (source.id,), subjects, claims, reply_ids, kind), tuple(flaws))


class _Notebook:
    """Gathers the replies for all parts of a source."""

    def __init__(self, schema: Schema, usage: NameUsage) -> None:
        self.schema = schema
        self._usage = usage
        self.subjects: dict[str, SubjectMention] = {}
        self.claims: dict[str, Claim] = {}

    def name(self, subject: NamedSubject) -> SubjectMention | None:
        name = shorten(one_line(subject.name), _LONGEST_NAME)
        subject_type = self.schema.subject_type(subject.type)
        key = self._usage.subject_key(name, subject_type)
        if not key:
            return None
        for known_key in possible_keys(name):
            if known_key in self.subjects and self.subjects[known_key].name == name:
                key = known_key
        old = self.subjects.get(key) or SubjectMention(name, subject_type, main=False)
        aliases = [shorten(one_line(alias), _LONGEST_NAME) for alias in subject.aliases]
        aliases = [alias for alias in aliases if _may_be_alias(name_key(alias), name_key(name))]
        self.subjects[key] = replace(
            old, main=old.main or subject.main, aliases=tuple(dict.fromkeys([*old.aliases, *aliases]))
        )
        return self.subjects[key]

    def _subject_called(self, name: str) -> SubjectMention | None:
        """Return the listed subject that a claim names, perhaps in another form, or else add one."""
        listed = [self.subjects[key] for key in possible_keys(name) if key in self.subjects]
        if len(listed) == 1:
            return listed[0]
        return self.name(NamedSubject(name=name, main=False))

    def file(self, claim: PickedClaim, part: list[Quote]) -> None:
        if not all(1 <= number <= len(part) for number in claim.sentences):
            return
        named = (self._subject_called(name) for name in claim.about if name)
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

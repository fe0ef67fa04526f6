"""`read`: a source's subjects and claims. It sees that source alone, part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Claim, Extraction, Quote, Source, SubjectMention
from citewiki.pipeline.read.reply import NamedSubject, PickedClaim
from citewiki.pipeline.read.task import ReadTasks, read_tasks
from citewiki.pipeline.task_runner import TaskRunner
from citewiki.store.schema import Schema
from citewiki.text.names import name_key, numbers_in
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import one_line, shorten

_LONGEST_QUOTE = 1_200
_LONGEST_NAME = 120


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
        flaws += [f"A claim was left out: {flaw}" for flaw in answer.content.validation_errors(task.input)]
        content = answer.content.with_broader_subjects()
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

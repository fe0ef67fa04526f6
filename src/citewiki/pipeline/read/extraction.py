"""Gathering the subjects and claims that the replies give for all parts of one source."""

from collections.abc import Iterator
from dataclasses import replace

from citewiki.core.records.sources import Claim, Quote, SubjectMention
from citewiki.pipeline.read.reply import NamedSubject, PickedClaim, ReadReply
from citewiki.store.schema import Schema
from citewiki.text.names import name_key, numbers_in
from citewiki.text.quotes import join_quotes
from citewiki.text.sentences import one_line, shorten
from citewiki.text.subject_keys import NameUsage, possible_keys

_LONGEST_QUOTE = 1_200
_LONGEST_NAME = 120


class ExtractionBuilder:
    """A subject or a claim that several replies give is kept once, with all that they say of it."""

    def __init__(self, schema: Schema, usage: NameUsage) -> None:
        self._schema = schema
        self._usage = usage
        self.subjects: dict[str, SubjectMention] = {}
        self.claims: dict[str, Claim] = {}
        self.source_kind = ""
        """The first of the schema's kinds of source that a reply names."""

    def add_reply(self, reply: ReadReply, sentences: list[Quote]) -> None:
        """Add the reply for the part of the source that has these sentences."""
        reply = reply.with_broader_subjects()
        for subject in reply.subjects:
            self._add_subject(subject)
        for claim in reply.claims:
            self._add_claim(claim, sentences)
        if not self.source_kind and reply.kind.casefold() in self._schema.source_kinds:
            self.source_kind = reply.kind.casefold()

    def _add_subject(self, subject: NamedSubject) -> SubjectMention | None:
        name = _clean_name(subject.name)
        subject_type = self._schema.subject_type(subject.type)
        key = self._usage.subject_key(name, subject_type)
        if not key:
            return None
        for known_key in possible_keys(name):
            if known_key in self.subjects and self.subjects[known_key].name == name:
                key = known_key
        old = self.subjects.get(key) or SubjectMention(name, subject_type, main=False)
        aliases = list(old.aliases)
        for alias in map(_clean_name, subject.aliases):
            if alias not in aliases and _may_be_alias(name_key(alias), name_key(name)):
                aliases.append(alias)
        self.subjects[key] = replace(old, main=old.main or subject.main, aliases=tuple(aliases))
        return self.subjects[key]

    def _subject_called(self, name: str) -> SubjectMention | None:
        """Return the listed subject that a claim names, perhaps in another form, or else add one."""
        listed = [self.subjects[key] for key in possible_keys(name) if key in self.subjects]
        if len(listed) == 1:
            return listed[0]
        return self._add_subject(NamedSubject(name=name, main=False))

    def _add_claim(self, claim: PickedClaim, sentences: list[Quote]) -> None:
        if not all(1 <= number <= len(sentences) for number in claim.sentences):
            return
        subject_names = []
        for name in filter(None, claim.about):
            if subject := self._subject_called(name):
                subject_names.append(subject.name)
        if not subject_names:
            return
        for run in _adjacent_runs(sorted(set(claim.sentences)), sentences):
            quote = replace(join_quotes(run), mark=claim.mark)
            old = self.claims.get(quote.id, Claim(quote, ()))
            self.claims[quote.id] = Claim(old.quote, tuple(dict.fromkeys([*old.about, *subject_names])))


def _clean_name(name: str) -> str:
    return shorten(one_line(name), _LONGEST_NAME)


def _may_be_alias(alias_key: str, key: str) -> bool:
    """Differently numbered things are never one subject, whatever a model says."""
    if alias_key in ("", key):
        return False
    numbers = numbers_in(key)
    alias_numbers = numbers_in(alias_key)
    if numbers == alias_numbers:
        return True
    if numbers and alias_numbers:
        return False
    return not (alias_key.startswith(key) or key.startswith(alias_key))


def _adjacent_runs(numbers: list[int], sentences: list[Quote]) -> Iterator[list[Quote]]:
    """A quote is adjacent sentences of one block. A claim that is not becomes several quotes."""
    run: list[Quote] = []
    previous_number = 0
    for number in numbers:
        sentence = sentences[number - 1]
        if run and not (number == previous_number + 1 and _may_extend(run, sentence)):
            yield run
            run = []
        run.append(sentence)
        previous_number = number
    if run:
        yield run


def _may_extend(run: list[Quote], sentence: Quote) -> bool:
    if sentence.block != run[-1].block or sentence.kind == "table":
        return False
    return sum(len(quote.text) for quote in (*run, sentence)) <= _LONGEST_QUOTE

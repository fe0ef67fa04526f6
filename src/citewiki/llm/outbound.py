"""What a model or an agent may be sent, and in which form."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from ipaddress import ip_address
from typing import Any

from citewiki.core.errors import CitewikiError
from citewiki.core.records.documents import Block
from citewiki.core.records.sources import Source
from citewiki.core.records.tasks import CitingTask, ResponseSchema, Task
from citewiki.core.roles import Actor
from citewiki.llm.encoders.people import People
from citewiki.llm.masking import Masker, names
from citewiki.store.index import Index
from citewiki.store.privacy import marked_sources, masking_key, read_privacy
from citewiki.store.queries.closed_sources import MarkedSources, cued_cells_of
from citewiki.store.vault import SETTINGS_FILE, Vault
from citewiki.store.view import sources_closed_to
from citewiki.text.secrets.columns import Cell, cell_finder, cued_cells
from citewiki.text.secrets.credential_forms import find_credentials
from citewiki.text.secrets.redaction import Redactor
from citewiki.text.secrets.spans import Finder, Span


class ProviderRefusedError(CitewikiError):
    code = "provider-not-allowed"

    def __init__(self, destination: str, allowed: Iterable[str]) -> None:
        super().__init__(
            f"{SETTINGS_FILE} does not let this vault's text go to {destination}, and nothing was sent. "
            f"It allows: {', '.join(['builtin', *allowed])}. Choose one of those, or ask an admin."
        )


class Outbound:
    """Applies the vault's privacy settings, and each source's own, to all that leaves for a model."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._privacy = read_privacy(vault)
        self._new_cells: dict[str, set[Cell]] = {}
        """By source id, the table cells with personal data that the index does not have yet."""
        self._cell_finders: dict[str, Finder] = {}

    @cached_property
    def _marked(self) -> MarkedSources:
        return marked_sources(self._vault)

    @property
    def local_only(self) -> set[str]:
        """The ids of the sources that may go only to a model on this machine."""
        return self._marked.local_only

    @property
    def masks_anything(self) -> bool:
        return self._privacy.mask or bool(self._marked.masked)

    @property
    def masker(self) -> Masker:
        return _masker(masking_key(), self._privacy.names, self._privacy.recognise_names)

    def add_source(self, source: Source, blocks: Iterable[Block]) -> None:
        """Take in the privacy options and the tables of a source that is not committed yet."""
        self._marked.masked.discard(source.id)
        self._marked.local_only.discard(source.id)
        if source.mask:
            self._marked.masked.add(source.id)
        if source.local_only:
            self._marked.local_only.add(source.id)
        if self.masks([source.id]):
            self._new_cells[source.id] = cued_cells(blocks)
            self._cell_finders.pop(source.id, None)

    def masks(self, saw: Iterable[str]) -> bool:
        """Return whether a task that sees these sources is masked."""
        return self._privacy.mask or not self._marked.masked.isdisjoint(saw)

    def is_private(self, source: str) -> bool:
        """Return whether the source's real words must stay on this machine."""
        return self.masks([source]) or source in self.local_only

    def sendable(self, task: Task[ResponseSchema]) -> Task[ResponseSchema]:
        """Return the task as it may be sent: without credentials, and masked if a source asks for that."""
        evidence = None
        if isinstance(task, CitingTask):
            evidence = task.evidence
            task = replace(task, evidence=())
        # Sources hold no credential, but a question, an instruction or a person's own page may.
        if find_credentials(task.input_text):
            task = replace(task, input=Redactor().record(task.input), original=task.id)
        if not self.masks(task.saw):
            return task
        hidden: dict[str, str] = {}
        find_cells = partial(self._find_cells, task.saw)
        if evidence is not None:
            masked = self.masker.masked_citing(task.input, hidden, find_cells, evidence)
        else:
            masked = self.masker.masked(task.input, hidden, find_cells)
        return replace(task, input=masked, original=task.id, hidden=hidden)

    def sendable_texts(self, texts: Sequence[str], source: str | None) -> list[str]:
        """Return a source's sentences as they may be sent. With no source, they may be about any source."""
        sendable: list[str] = list(texts)
        if any(find_credentials(text) for text in texts):
            sendable = Redactor().record(sendable)
        if source is None and self.masks_anything:
            sendable = self.masked_result(sendable, {}, self._vault.actor)
        elif source is not None and self.masks([source]):
            sendable = self.masker.masked(sendable, {}, partial(self._find_cells, [source]))
        return sendable

    def masked_result(self, result: Any, hidden: dict[str, str], actor: Actor | None) -> Any:
        """Mask a tool's result, which may quote any source that this user sees."""
        with closing(Index(self._vault)) as index:
            cells_by_source = cued_cells_of(index, None if self._privacy.mask else self._marked.masked)
            closed_source_ids = sources_closed_to(index, actor)
        cells: list[Cell] = []
        for source_id in cells_by_source.keys() - closed_source_ids:
            cells += cells_by_source[source_id]
        return self.masker.masked(result, hidden, cell_finder(cells))

    def _find_cells(self, source_ids: Iterable[str], text: str) -> Iterator[Span]:
        for source_id in source_ids:
            if self.masks([source_id]):
                yield from self._cell_finder(source_id)(text)

    def _cell_finder(self, source_id: str) -> Finder:
        if source_id not in self._cell_finders:
            with closing(Index(self._vault)) as index:
                cells = cued_cells_of(index, [source_id]).get(source_id, set())
            self._cell_finders[source_id] = cell_finder(cells | self._new_cells.get(source_id, set()))
        return self._cell_finders[source_id]

    def check(self, destination: str) -> None:
        """Raise unless the settings allow this destination, which is a host, "command" or "agent"."""
        allowed = self._privacy.providers
        if allowed is None or destination in map(str.lower, allowed):
            return
        if not ("localhost" in allowed and is_local(destination)):
            raise ProviderRefusedError(destination, allowed)


def is_local(destination: str) -> bool:
    """Return whether this is a server on this machine. A program or an agent may send text anywhere."""
    try:
        return ip_address(destination).is_loopback
    except ValueError:
        return destination == "localhost"


@lru_cache(maxsize=2)
def _masker(key: bytes, listed_names: tuple[str, ...], recognises_names: bool) -> Masker:
    finders = [names.listed(listed_names)]
    if recognises_names:
        finders.append(names.recognised(People().are_names))
    return Masker(key, finders)

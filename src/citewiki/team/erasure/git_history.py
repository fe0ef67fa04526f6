"""What is left of each file that git's history holds."""

from functools import cache

from citewiki.core.records.ids import sha256
from citewiki.core.records.layout import lies_in
from citewiki.store.erasures import UNFINISHED
from citewiki.store.git.objects import past_versions
from citewiki.store.vault import Vault
from citewiki.team.erasure.warrant import Warrant, is_generated, log_entries
from citewiki.text.phrase_matcher import readable, words


class HistoryCensor:
    def __init__(self, vault: Vault, warrant: Warrant) -> None:
        self._root, self._log, self._warrant = vault.root, vault.layout.log, warrant
        self._strike_entry = cache(warrant.strike_log_entry)
        # A page's record holds the hash of its file, which may show a statement that only saw the source.
        records = filter(warrant.is_named_in, past_versions(vault, "ledger/pages", bool))
        printed = {
            word for data in records for word in words(data.decode(errors="replace")) if len(word) == 64
        }
        self._digests = warrant.digests | printed

    def message(self, text: str) -> str:
        return self._warrant.strike_message(text)

    def file(self, path: str, data: bytes) -> bytes | None:
        """What the vault holds today stays. Whatever that still says is reported to its owner."""
        now, traces = self._root / path, self._warrant.traces
        if path == UNFINISHED:
            return None
        if now.is_file() and now.stat().st_size == len(data) and now.read_bytes() == data:
            return data
        is_named = path in self._warrant.paths or (traces.are_in(path) and not now.exists())
        if is_named or sha256(data) in self._digests:
            return None
        text = data.decode(errors="surrogateescape")
        if path == self._log:
            return "".join(map(self._strike_entry, log_entries(text))).encode(errors="surrogateescape")
        if not traces.are_in(readable(path, data)):
            return data
        if lies_in(path, "ledger", ".citewiki") or is_generated(text) or b"\0" in data:
            return None
        struck = self._warrant.strike_lines(text).encode(errors="surrogateescape")
        return None if traces.are_in(readable(path, struck)) else struck

"""What is left of each file and each message in git's history. `store/git/rewrite.py` does the rewriting.

A ledger record or a generated page that shows or saw an erased source leaves its commit whole, because half
of a record could not be trusted. The log and a person's text files lose only the lines with its words.
"""

from functools import cache
from pathlib import Path

from citewiki.core.records.ids import sha256
from citewiki.core.records.layout import lies_in
from citewiki.store.erasures import UNFINISHED
from citewiki.store.git.objects import past_versions
from citewiki.store.vault import Vault
from citewiki.team.erasure.scope import ErasureScope, split_log
from citewiki.text.frontmatter import generated_file_id
from citewiki.text.phrase_matcher import readable, words

_SHA256_LENGTH = 64


class HistoryCensor:
    """The `Censor` of an erasure."""

    def __init__(self, vault: Vault, scope: ErasureScope) -> None:
        self._root = vault.root
        self._log_path = vault.layout.log
        self._scope = scope
        self._erased_digests = scope.digests | _digests_of_derived_pages(vault, scope)
        # Each version of the log repeats the entries of the version before.
        self._redact_log_entry = cache(scope.redact_log_entry)

    def message(self, text: str) -> str:
        return self._scope.redact_commit_message(text)

    def file(self, path: str, data: bytes) -> bytes | None:
        """Return what is left of one version of a file, or None to delete it."""
        matcher = self._scope.traces
        current_file = self._root / path
        if path == UNFINISHED:
            return None
        if _has_content(current_file, data):
            return data  # If it still identifies a source, the residue scan tells its owner.

        has_erased_path = path in self._scope.paths or (matcher.are_in(path) and not current_file.exists())
        if has_erased_path or sha256(data) in self._erased_digests:
            return None
        text = data.decode(errors="surrogateescape")
        if path == self._log_path:
            return "".join(map(self._redact_log_entry, split_log(text))).encode(errors="surrogateescape")
        if not matcher.are_in(readable(path, data)):
            return data

        # Half of a record, of a generated page or of a binary file could not be trusted.
        if lies_in(path, "ledger", ".citewiki") or generated_file_id(text) or b"\0" in data:
            return None
        redacted_data = self._scope.redact_lines(text).encode(errors="surrogateescape")
        return None if matcher.are_in(readable(path, redacted_data)) else redacted_data


def _digests_of_derived_pages(vault: Vault, scope: ErasureScope) -> set[str]:
    """Return the hashes of all past page files whose records refer to an erased source.

    Such a file may show a statement that saw the source and has none of its words. Only the page's record,
    which holds the file's hash, gives that away.
    """
    digests: set[str] = set()
    for record in past_versions(vault, "ledger/pages", lambda path: True):
        if scope.is_referenced_in(record):
            record_words = words(record.decode(errors="replace"))
            digests.update(word for word in record_words if len(word) == _SHA256_LENGTH)
    return digests


def _has_content(file: Path, data: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data

"""Git attributes that keep line ends as they are, since hashes need the same bytes in every clone."""

from citewiki.core.records.ids import sha256
from citewiki.store import ledger
from citewiki.store.git.commands import run
from citewiki.store.git.repository import has_repository
from citewiki.store.vault import COPIES, Vault

ATTRIBUTES_FILE = ".gitattributes"
ROOT_RULES = """\
# Hashes and fingerprints need the same bytes on every system.
raw/** -text
ledger/** -text
text/** -text
wiki/** -text
wiki/log.md merge=union
"""
_COMMENT = b"# Hashes need the same bytes on every system.\n"
_SAME_BYTES = b"* -text"
_FOLDER_RULES = {
    "raw": [_SAME_BYTES],
    "ledger": [_SAME_BYTES],
    "text": [_SAME_BYTES],
    "wiki": [_SAME_BYTES, b"/log.md merge=union"],
}
_ADOPTED_FOLDER_RULES = {COPIES: [_SAME_BYTES], "ledger": [_SAME_BYTES], "text": [_SAME_BYTES]}


def missing_rules(vault: Vault) -> dict[str, bytes]:
    """Return the attribute files to write, by path.

    Where the file at the root is the user's, it is left alone. Each of citewiki's folders then gets a
    file, which takes precedence over whatever the root's says.
    """
    root_file = vault.root / ATTRIBUTES_FILE
    if root_file.is_file() and root_file.read_bytes().splitlines() == ROOT_RULES.encode().splitlines():
        return {}
    files = {}
    rules_by_folder = _ADOPTED_FOLDER_RULES if vault.layout.adopted else _FOLDER_RULES
    for folder, rules in rules_by_folder.items():
        path = f"{folder}/{ATTRIBUTES_FILE}"
        data = vault.read(path) or b""
        missing = [rule for rule in rules if rule not in data.splitlines()]
        if missing:
            separator = b"\n" if data and not data.endswith(b"\n") else b""
            files[path] = data + separator + _COMMENT + b"\n".join(missing) + b"\n"
    return files


def converted_originals(vault: Vault) -> list[str]:
    """Return the originals whose CRLF line ends git has stored as LF, and which need another commit."""
    if not has_repository(vault):
        return []
    converted = []
    for row in run(vault, "ls-files", "--eol", "-z", "--", "raw", check=False).split("\0"):
        line_ends, _, path = row.partition("\t")
        if line_ends.split()[:2] in (["i/lf", "w/crlf"], ["i/lf", "w/mixed"]):
            converted.append(path)
    if not converted:
        return []
    # In a clone it may be the checkout that converted them, and then git's bytes are the right ones.
    ingested: set[str] = set()
    for record in ledger.source_records(vault):
        ingested.update(version.sha256 for version in record.source.versions)
    return [path for path in converted if sha256(vault.read(path) or b"") in ingested]

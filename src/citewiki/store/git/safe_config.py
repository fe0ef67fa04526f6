"""Keeping git from running a program that a repository's config names.

A `.git` folder may have been copied from a stranger, so its config is data. The user's global and system
config are trusted. Git cannot be told to skip a repository's config, so each program in it is overridden.
"""

import os
from dataclasses import dataclass

ALWAYS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    "merge.verifySignatures": "false",
    # Each of these would start another git, here or in a submodule with a config of its own.
    "commit.status": "false",
    "submodule.recurse": "false",
    "maintenance.auto": "false",
    "gc.auto": "0",
}
"""Settings for every call, whoever has set them otherwise."""

ENVIRONMENT = {
    "GIT_EDITOR": ":",
    "GIT_SEQUENCE_EDITOR": ":",
    "GIT_PAGER": "cat",
    # A partial clone fetches missing objects unasked, through the ssh command or helper that it names.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
}

LIST_COMMAND = ("config", "--list", "--includes", "--show-scope", "-z")

_TRUSTED_SCOPES = ("system", "global", "command")
_REPLACEMENTS = {
    # A filter that is `required`, as one that encrypts is, then fails. So no plain text is committed.
    "clean": "",
    "smudge": "",
    "process": "",
    # An empty merge driver would succeed, and drop the other side's changes.
    "driver": "git merge-file %A %O %B",
    "twohead": "recursive",
    "textconv": "cat",
    "external": "false",
    "command": "false",
    "cmd": "false",
    "program": "false",
    "defaultkeycommand": "false",
}
"""What stands in for a program, by the last part of its key, as in `filter.NAME.clean`."""


@dataclass(frozen=True)
class RepositoryConfig:
    keys: frozenset[str]
    """All that the repository sets, itself or through the files that it includes."""
    overrides: dict[str, str]
    """For each key that names a program, the user's value or a harmless one."""

    @property
    def has_includes(self) -> bool:
        return any(key.startswith(("include.", "includeif.")) for key in self.keys)


def parse(listing: bytes) -> RepositoryConfig:
    """Read the output of `LIST_COMMAND`."""
    fields = os.fsdecode(listing).split("\0")
    trusted: dict[str, str] = {}
    keys = set()
    for scope, entry in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = entry.partition("\n")
        if scope in _TRUSTED_SCOPES:
            trusted[key] = value
        else:
            keys.add(key)

    overrides = {}
    for key in sorted(keys):
        variable = key.rpartition(".")[2]
        if variable in _REPLACEMENTS:
            overrides[key] = trusted.get(key, _REPLACEMENTS[variable])
    return RepositoryConfig(frozenset(keys), overrides)

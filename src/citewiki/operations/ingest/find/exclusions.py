"""What a walk through a folder leaves out, and why. A file that is named is never left out."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import regex
from pathspec import GitIgnoreSpec

from citewiki import convert
from citewiki.store.vault import is_vault
from citewiki.text.decoding import decode_text

SECRET = "it may hold secrets. Name it to ingest it"

_SECRETS = regex.compile(
    r"(?i)\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|((.*[._-])?(secrets?|credentials|passwords|api[_-]?keys?)|local_settings|wp-config)"
    r"(\.(?!pdf$|docx?$|epub$|pptx$|html?$|md$|rst$)\w+)?|(secrets|credentials|passwords)\.md"
)
_PRIVATE_KEY = regex.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\\n\"'#/*]{1,20}[\w+/]{20}")
_OWN_PAGE = regex.compile(r"---\r?\n(?:(?!---).*\n)*?citewiki: '?\w+'?\r?\n")
_OWN_LOG = regex.compile(r"# Log\s+## \[\d{4}-\d\d-\d\d\] [a-z-]+ \| ")
_TEMPORARY = regex.compile(r"(?i)\..*|~\$.*|thumbs\.db|desktop\.ini|__MACOSX|__pycache__")
_INSTALLED = regex.compile(r"node_modules|bower_components|(site|dist)-packages|.*\.min\.js")
_VENDORED = regex.compile(r"(?i)_?vendor(ed|s)?|(third|3rd)[_-]?party|extern(al)?|deps|pods|v?env")
_BUILT = regex.compile(r"dist|_?build|target|.*\.egg-info|.*_pb2\.py|.*\.pb\.go")
_DATA = regex.compile(
    r"(?i).*\.(jsonl?|[ct]sv|zip|png|jpe?g|gif|webp|bmp|tiff?)|(.*requirements.*|cmakelists|robots)\.txt"
)
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Gemfile")
_PLAIN_DOCUMENT = regex.compile(r"(?i)readme|changelog|changes|news|history|contributing|install|notes")


@dataclass(frozen=True)
class Rules:
    """Those that hold in one folder."""

    ignores: tuple[tuple[Path, GitIgnoreSpec], ...] = ()
    project: Path | None = None
    is_obsidian: bool = False

    @classmethod
    def above(cls, folder: Path) -> "Rules":
        """What a folder inherits from the repository around it, unless that ignores the folder itself."""
        root = next((own for own in (folder, *folder.parents) if (own / ".git").exists()), folder)
        if root == folder or is_vault(root):
            return cls()
        rules = cls()
        for own in reversed(folder.parents):
            if own.is_relative_to(root):
                rules = replace(rules, ignores=(*rules.ignores, *_ignores_in(own)))
        if rules.ignore(folder):
            return cls()
        return replace(rules, project=root) if _holds_code(folder) else rules

    def within(self, folder: Path) -> "Rules":
        is_obsidian = self.is_obsidian or ((folder / ".obsidian").is_dir() and not is_vault(folder))
        project = self.project or (folder if not is_obsidian and _is_project(folder) else None)
        ignores = () if is_vault(folder) else _ignores_in(folder)
        return Rules((*self.ignores, *ignores), project, is_obsidian)

    def reason_against(self, entry: Path) -> str:
        name = entry.name
        if _SECRETS.fullmatch(name) and (self.project or not entry.is_dir()):
            return SECRET
        if _TEMPORARY.fullmatch(name):
            return "it is hidden or temporary"
        if self.ignore(entry):
            return "a .gitignore leaves it out"
        is_installed = _INSTALLED.fullmatch(name) or os.path.lexists(entry / "pyvenv.cfg")
        if is_installed or (self.project and _VENDORED.fullmatch(name)):
            return "it is vendored or installed code"
        if self.project and _BUILT.fullmatch(name):
            return "it is generated code"
        return "" if entry.is_dir() or entry.is_symlink() else self._reason_in_collection(entry)

    def ignore(self, entry: Path) -> bool:
        """The deepest .gitignore that speaks of the entry decides."""
        for folder, spec in reversed(self.ignores):
            path = entry.relative_to(folder).as_posix() + "/" * entry.is_dir()
            if (ignored := spec.check_file(path).include) is not None:
                return ignored
        return False

    def _reason_in_collection(self, file: Path) -> str:
        """In any other folder, an empty or unknown file is a failure."""
        if not (self.project or self.is_obsidian):
            return ""
        if not convert.is_known(readable_name(file)):
            return "it is of a kind that is not read"
        if self.project and _DATA.fullmatch(file.name):
            return "it is data or an asset of a code repository. Name it to ingest it"
        return "" if file.stat().st_size else "it is empty"


def readable_name(file: Path) -> str:
    return f"{file.name}.txt" if _PLAIN_DOCUMENT.fullmatch(file.name) else file.name


def is_copy_of_own(file: Path, data: bytes) -> bool:
    """Whether it is a page or the log of a wiki."""
    text = decode_text(data) if file.suffix.lower() in (".md", ".markdown", ".txt") else ""
    return bool(_OWN_PAGE.match(text) or _OWN_LOG.match(text))


def holds_private_key(data: bytes) -> bool:
    return b"PRIVATE KEY" in data and bool(_PRIVATE_KEY.search(data))


def _is_project(folder: Path) -> bool:
    """People also keep folders of documents in git."""
    if is_vault(folder):
        return False
    if any((folder / name).is_file() for name in _MANIFESTS):
        return True
    return ((folder / ".git").exists() or (folder / ".gitignore").exists()) and _holds_code(folder)


def _holds_code(folder: Path) -> bool:
    for _, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _TEMPORARY.fullmatch(name)]
        if any(map(convert.is_code, names)):
            return True
    return False


def _ignores_in(folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
    files = (folder / ".git" / "info" / "exclude", folder / ".gitignore")
    lines = [
        line
        for file in files
        if file.is_file() and not file.is_symlink()
        for line in decode_text(file.read_bytes()).splitlines()
    ]
    spec = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError):  # git passes over a pattern that is not valid.
            spec += GitIgnoreSpec.from_lines([line])
    return [(folder, spec)] if lines else []

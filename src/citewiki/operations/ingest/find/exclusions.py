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
from citewiki.text.frontmatter import generated_file_id
from citewiki.text.patterns import lazy_compile

MAY_HOLD_SECRETS = "it may hold secrets. Name it to ingest it"
PART_OF_A_WIKI = "it is part of a wiki, and a wiki is never its own source"

_SECRET_FILE = lazy_compile(
    r"(?i)\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|((.*[._-])?(secrets?|credentials|passwords|api[_-]?keys?)|local_settings|wp-config)"
    r"(\.(?!pdf$|docx?$|epub$|pptx$|html?$|md$|rst$)\w+)?|(secrets|credentials|passwords)\.md"
)
_PRIVATE_KEY = regex.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\\n\"'#/*]{1,20}[\w+/]{20}")
_WIKI_LOG = lazy_compile(r"# Log\s+## \[\d{4}-\d\d-\d\d\] [a-z-]+ \| ")
_TEMPORARY = lazy_compile(r"(?i)\..*|~\$.*|thumbs\.db|desktop\.ini|__MACOSX|__pycache__")
_INSTALLED = lazy_compile(r"node_modules|bower_components|(site|dist)-packages|.*\.min\.js")
_VENDORED = lazy_compile(r"(?i)_?vendor(ed|s)?|(third|3rd)[_-]?party|extern(al)?|deps|pods|v?env")
_BUILT = lazy_compile(r"dist|_?build|target|.*\.egg-info|.*_pb2\.py|.*\.pb\.go")
_DATA = lazy_compile(
    r"(?i).*\.(jsonl?|[ct]sv|zip|png|jpe?g|gif|webp|bmp|tiff?)|(.*requirements.*|cmakelists|robots)\.txt"
)
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Gemfile")
_PLAIN_DOCUMENT = lazy_compile(r"(?i)readme|changelog|changes|news|history|contributing|install|notes")


@dataclass(frozen=True)
class _GitIgnore:
    """The patterns that git ignores in one folder and below it."""

    folder: Path
    spec: GitIgnoreSpec


@dataclass(frozen=True)
class ExclusionRules:
    """The rules that hold in one folder."""

    gitignores: tuple[_GitIgnore, ...] = ()
    project: Path | None = None
    """The root of the code repository that the folder lies in."""
    is_obsidian: bool = False

    @classmethod
    def inherited_by(cls, folder: Path) -> "ExclusionRules":
        """Return the rules of the repository around a folder, unless that ignores the folder itself."""
        root = _repository_root(folder)
        if root is None or root == folder or is_vault(root):
            return cls()
        gitignores = []
        for parent in reversed(folder.parents):
            if parent.is_relative_to(root):
                gitignores += _read_gitignore(parent)
        rules = cls(tuple(gitignores))
        if rules._is_ignored_by_git(folder):
            return cls()
        return replace(rules, project=root) if _holds_code(folder) else rules

    def within(self, folder: Path) -> "ExclusionRules":
        """Return these rules with what a folder adds to them."""
        is_obsidian = self.is_obsidian or ((folder / ".obsidian").is_dir() and not is_vault(folder))
        project = self.project
        if project is None and not is_obsidian and _is_project(folder):
            project = folder
        gitignores = [] if is_vault(folder) else _read_gitignore(folder)
        return ExclusionRules((*self.gitignores, *gitignores), project, is_obsidian)

    def reason_to_skip(self, entry: Path) -> str:
        """Return why a file or folder is left out, or "" if it is not."""
        name = entry.name
        if _SECRET_FILE.fullmatch(name) and (self.project or not entry.is_dir()):
            return MAY_HOLD_SECRETS
        if _TEMPORARY.fullmatch(name):
            return "it is hidden or temporary"
        if self._is_ignored_by_git(entry):
            return "a .gitignore leaves it out"
        is_installed = _INSTALLED.fullmatch(name) or os.path.lexists(entry / "pyvenv.cfg")
        if is_installed or (self.project and _VENDORED.fullmatch(name)):
            return "it is vendored or installed code"
        if self.project and _BUILT.fullmatch(name):
            return "it is generated code"
        if entry.is_dir() or entry.is_symlink():
            return ""
        return self._reason_to_skip_file(entry)

    def _is_ignored_by_git(self, entry: Path) -> bool:
        """The deepest .gitignore with a pattern for the entry decides."""
        for gitignore in reversed(self.gitignores):
            path = entry.relative_to(gitignore.folder).as_posix()
            if entry.is_dir():
                path += "/"
            is_ignored = gitignore.spec.check_file(path).include
            if is_ignored is not None:
                return is_ignored
        return False

    def _reason_to_skip_file(self, file: Path) -> str:
        """A repository or an Obsidian vault holds many files that are not documents.

        In any other folder, an empty or unknown file is not skipped, and is reported as a failure.
        """
        if not (self.project or self.is_obsidian):
            return ""
        if not convert.is_known(name_for_converter(file)):
            return "it is of a kind that is not read"
        if self.project and _DATA.fullmatch(file.name):
            return "it is data or an asset of a code repository. Name it to ingest it"
        return "" if file.stat().st_size else "it is empty"


def name_for_converter(file: Path) -> str:
    """Return the file's name, with an extension added to one such as README."""
    return f"{file.name}.txt" if _PLAIN_DOCUMENT.fullmatch(file.name) else file.name


def is_written_by_citewiki(file: Path, data: bytes) -> bool:
    """Tell whether a file is a copy of a page or of the log of a wiki."""
    if file.suffix.lower() not in (".md", ".markdown", ".txt"):
        return False
    text = decode_text(data)
    return bool(generated_file_id(text).isalnum() or _WIKI_LOG.match(text))


def holds_private_key(data: bytes) -> bool:
    return b"PRIVATE KEY" in data and bool(_PRIVATE_KEY.search(data))


def _repository_root(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    return None


def _is_project(folder: Path) -> bool:
    """Tell whether a folder is a code repository. Git alone is no sign, since it keeps documents too."""
    if is_vault(folder):
        return False
    if any((folder / name).is_file() for name in _MANIFESTS):
        return True
    uses_git = (folder / ".git").exists() or (folder / ".gitignore").exists()
    return uses_git and _holds_code(folder)


def _holds_code(folder: Path) -> bool:
    for _, subfolders, file_names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not _TEMPORARY.fullmatch(name)]
        if any(map(convert.is_code, file_names)):
            return True
    return False


def _read_gitignore(folder: Path) -> list[_GitIgnore]:
    """Return the folder's patterns as one item, or no item if it has none."""
    lines = []
    for file in (folder / ".git" / "info" / "exclude", folder / ".gitignore"):
        if file.is_file() and not file.is_symlink():
            lines += decode_text(file.read_bytes()).splitlines()
    if not lines:
        return []
    spec = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError):  # Git skips a pattern that is not valid.
            spec += GitIgnoreSpec.from_lines([line])
    return [_GitIgnore(folder, spec)]

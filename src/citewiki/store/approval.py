"""The setting `approval`, which says which pages need a reviewer's approval before they change."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from citewiki.core.records.pages import Page
from citewiki.store.index import fold_path
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError, Vault
from citewiki.text.names import name_key
from citewiki.text.subject_keys import unmarked

_ALL_PAGES = "all"
_TYPE_PREFIX = "type:"


@dataclass(frozen=True)
class ApprovalRule:
    """The pages that need approval. The rule is false if approval is off."""

    names: tuple[str, ...]
    """Each is "all", "type:" and a page type, a page's name, or a path pattern for pages or folders."""
    home: str
    """The wiki's folder, which a path pattern may leave out."""

    def __bool__(self) -> bool:
        return bool(self.names)

    def covers(self, page: Page | None) -> bool:
        """Return whether the page needs approval."""
        return page is not None and any(self.names_page(name, page) for name in self.names)

    def names_page(self, name: str, page: Page) -> bool:
        """Return whether one entry of the setting matches the page."""
        if name.casefold() == _ALL_PAGES:
            return True
        if name.casefold().startswith(_TYPE_PREFIX):
            page_type = name[len(_TYPE_PREFIX) :].strip()
            return page_type.casefold() == page.type.casefold()
        return name_key(name) in _name_keys(page) or self._matches_path(name, page.path)

    def _matches_path(self, name: str, page_path: str) -> bool:
        pattern = fold_path(name.replace("\\", "/").strip("/").removesuffix(".md"))
        path = fold_path(page_path)
        for full_pattern in (pattern, f"{fold_path(self.home)}/{pattern}"):
            if fnmatchcase(path, f"{full_pattern}.md") or fnmatchcase(path, f"{full_pattern}/*"):
                return True
        return False


def read_approval_rule(vault: Vault) -> ApprovalRule:
    """Read the setting, which may be one name, a list of names, or true for all pages."""
    names = vault.settings.get("approval", [])
    if isinstance(names, str):
        names = [names]
    elif isinstance(names, bool):
        names = [_ALL_PAGES] if names else []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise DamagedFileError(
            vault.root / SETTINGS_FILE, 'approval must be "all", or a list of pages, as in ["One", "Two"]'
        )
    stripped_names = tuple(name.strip() for name in names if name.strip())
    return ApprovalRule(names=stripped_names, home=vault.layout.home)


def _name_keys(page: Page) -> set[str]:
    titles = (page.title, *page.aliases, PurePosixPath(page.path).stem)
    return {unmarked(key) for key in page.keys} | {name_key(title) for title in titles}

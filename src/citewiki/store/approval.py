"""Which pages need approval: the setting `approval`."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from citewiki.core.records.pages import Page
from citewiki.store.index import fold_path
from citewiki.store.vault import SETTINGS_FILE, DamagedFileError, Vault
from citewiki.text.names import name_key
from citewiki.text.subject_keys import unmarked

ALL, _TYPE = "all", "type:"


@dataclass(frozen=True)
class Rule:
    names: tuple[str, ...]
    home: str

    def __bool__(self) -> bool:
        return bool(self.names)

    def covers(self, page: Page | None) -> bool:
        return page is not None and any(self.names_page(name, page) for name in self.names)

    def names_page(self, name: str, page: Page) -> bool:
        if name.casefold() == ALL:
            return True
        if name.casefold().startswith(_TYPE):
            return name[len(_TYPE) :].strip().casefold() == page.type.casefold()
        titles = (page.title, *page.aliases, PurePosixPath(page.path).stem)
        return name_key(name) in {*map(unmarked, page.keys), *map(name_key, titles)} or self._holds(
            name, page.path
        )

    def _holds(self, place: str, path: str) -> bool:
        place = fold_path(place.replace("\\", "/").strip("/").removesuffix(".md"))
        places = (place, f"{fold_path(self.home)}/{place}")
        return any(fnmatchcase(fold_path(path), own + end) for own in places for end in (".md", "/*"))


def read_rule(vault: Vault) -> Rule:
    value = vault.settings.get("approval", [])
    names = [value] if isinstance(value, str) else [ALL] * value if isinstance(value, bool) else value
    if not (isinstance(names, list) and all(isinstance(own, str) for own in names)):
        raise DamagedFileError(
            vault.root / SETTINGS_FILE, 'approval must be "all", or a list of pages, as in ["One", "Two"]'
        )
    return Rule(tuple(filter(None, map(str.strip, names))), vault.layout.home)

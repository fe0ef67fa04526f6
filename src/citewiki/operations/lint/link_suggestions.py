"""Works out what a dead link was meant to open."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from citewiki.core.records.pages import REDIRECT, UNLISTED
from citewiki.operations.lint.link_resolver import ResolvedLink
from citewiki.operations.lint.rule import Relink, Repair, Restore
from citewiki.operations.lint.site import Site, file_stem
from citewiki.text.names import name_key

_RESTORE_ADVICE = "`citewiki lint --fix` restores it."
_MAX_CANDIDATES_SHOWN = 3


@dataclass(frozen=True)
class Suggestion:
    """Advice on a dead link, with a repair if one is safe."""

    advice: str
    repair: Repair | None = None


class LinkSuggester:
    """Suggests fixes for dead links. It offers no repair on an adopted page, which citewiki never changes."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def for_missing_file(self, link: ResolvedLink) -> Suggestion:
        site = self._site
        path = f"{link.target}.md"
        if path in site.moves:
            return Suggestion(f"It is now {site.moves[path]}. `citewiki rebuild` follows it there.")
        if path in site.entries or path in site.damaged_texts:
            return Suggestion(_RESTORE_ADVICE, Restore(path))
        candidates = self._candidates(link.target)
        if not candidates:
            return Suggestion("Correct or remove the link, write that note, or ingest a source about it.")
        best = candidates[0]
        is_certain = len(candidates) == 1 and (site.vault.root / best).is_file()
        if is_certain and link.page_path not in site.adopted_pages:
            advice = f"It means {best}. `citewiki lint --fix` points it there."
            return Suggestion(advice, Relink(link.target, best))
        return Suggestion(f"It may mean {' or '.join(candidates[:_MAX_CANDIDATES_SHOWN])}.")

    def for_missing_anchor(self, link: ResolvedLink) -> Suggestion | None:
        site = self._site
        if link.files[0] in site.damaged_texts:
            return Suggestion(_RESTORE_ADVICE, Restore(link.files[0]))
        new_path = self._follow_redirects(link)
        if new_path is None:
            return None
        if link.page_path in site.adopted_pages or not link.target:
            return Suggestion(f"It is now in {new_path}.")
        advice = f"It is now in {new_path}. `citewiki lint --fix` points it there."
        return Suggestion(advice, Relink(f"{link.target}#{link.anchor}", new_path))

    def _follow_redirects(self, link: ResolvedLink) -> str | None:
        """Return the page that has the link's anchor after a `rename` or `merge`, which leave a redirect."""
        site = self._site
        for path in link.files:
            redirect = site.view.page_at(path)
            if redirect is None or redirect.type != REDIRECT:
                continue
            page = site.view.page(redirect.of)
            if page is None or not (site.vault.root / page.path).is_file():
                continue
            if site.resolver.has_anchor(page.path, link.anchor):
                return page.path
        return None

    def _candidates(self, target: str) -> list[str]:
        """Return the files of this name in any folder, or else the pages with a matching title or alias."""
        resolver = self._site.resolver
        same_name = resolver.files_named(f"{target}.md") or resolver.files_named(target)
        if same_name:
            return sorted(set(same_name))
        key = name_key(posixpath.basename(target).removesuffix(".md").replace("_", " "))
        paths = set(self._paths_by_name_key.get(key, ()))
        if subject_page := self._site.view.card(key):
            paths.add(subject_page.path)
        return sorted(paths)

    @cached_property
    def _paths_by_name_key(self) -> dict[str, set[str]]:
        site = self._site
        paths_by_key = defaultdict(set)
        for path in site.paths:
            entry = site.entries.get(path)
            if entry and entry.type in UNLISTED:
                continue
            names = [file_stem(path).replace("_", " ")]
            names += site.properties.get(path, {}).get("aliases", ())
            if entry:
                names.append(entry.title)
            for name in names:
                if key := name_key(name):
                    paths_by_key[key].add(path)
        return paths_by_key

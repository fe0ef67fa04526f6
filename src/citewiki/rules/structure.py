"""Rules about files and their shape."""

from collections.abc import Iterator

import regex
import yaml

from citewiki.pages.frontmatter import split_frontmatter
from citewiki.records.findings import Finding
from citewiki.rules.site import Site
from citewiki.store.vault import SETTINGS_FILE, VAULT_KEYS
from citewiki.text.wikilinks import find_footnote_marks


def missing_pages(site: Site) -> Iterator[Finding]:
    for path in site.view.index.column("SELECT path FROM pages ORDER BY path"):
        if path not in site.pages:
            yield Finding(
                "missing-page", "error", path, 1, "The file is gone. `citewiki rebuild` restores it."
            )


def broken_frontmatter(site: Site) -> Iterator[Finding]:
    for path, text in site.pages.items():
        try:
            yaml.load(split_frontmatter(text.replace("\r\n", "\n"))[0], Loader=_LOADER)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 2 if error.problem_mark else 1
            yield Finding("broken-frontmatter", "warning", path, line, f"This is not YAML: {error.problem}.")
        except yaml.YAMLError:
            yield Finding("broken-frontmatter", "warning", path, 1, "It holds a character that YAML forbids.")


def undefined_footnotes(site: Site) -> Iterator[Finding]:
    for path, text in site.pages.items():
        defined = set(regex.findall(r"(?m)^\[\^([^\]\s]+)\]:", text))
        for label, line in find_footnote_marks(text):
            if label not in defined:
                yield Finding("undefined-footnote", "warning", path, line, f"[^{label}] has no footnote.")


def missing_originals(site: Site) -> Iterator[Finding]:
    for source in site.view.sources():
        if source.origin.startswith("raw/") and site.vault.has_lost(source.origin):
            message = (
                f"{source.origin} is gone. The source stays, and its copy is {source.versions[-1].path}."
            )
            yield Finding("missing-original", "warning", source.page_path, 1, message)


def ignored_settings(site: Site) -> Iterator[Finding]:
    for key in sorted(site.vault.settings.keys() - VAULT_KEYS):
        rows = enumerate(site.text(SETTINGS_FILE).splitlines(), 1)
        line = next((n for n, row in rows if row.lstrip("[\"' ").startswith(key)), 1)
        message = f"'{key}' has no effect here, since a vault is only data. Set it with `citewiki config`."
        yield Finding("ignored-setting", "warning", SETTINGS_FILE, line, message)


_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

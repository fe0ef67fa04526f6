"""The files that sources came from."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from citewiki import convert
from citewiki.operations.lint.rules.rule import Problem, command, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.access.named_origins import NamedOrigins
from citewiki.store.queries.lint import local_originals, source_origins
from citewiki.store.withheld import is_withheld_copy


@rule("missing-original", "warning")
def missing_originals(site: Site) -> Iterator[Problem]:
    """A source's file in the vault is gone."""
    for source, origin in source_origins(site.view).items():
        if site.layout.is_source(origin) and site.vault.has_lost(origin):
            copy = site.view.source(source).versions[-1].path
            if is_withheld_copy(copy) and not site.vault.file(copy).exists():
                continue  # A clone has neither file.
            advice = f"Put it back from {copy}, or take the source out with {command('remove', origin)}."
            yield Problem(_page(site, source), f"{origin} is gone, and the source stays.", advice)


@rule("changed-original", "warning")
def changed_originals(site: Site) -> Iterator[Problem]:
    """A source's file has changed since it was ingested."""
    named = NamedOrigins(site.vault)
    for source, origin, digest, copy in local_originals(site.view):
        if not named.allows(origin):
            continue
        if now := _other_digest(site.vault.root / origin, site.vault.root / copy, digest):
            message = f"{origin} has changed since it was ingested."
            yield Problem(_page(site, source), message, f"Run {command('ingest', origin)}.", now)


@rule("outdated-conversion", "warning", in_view=True)
def outdated_conversions(site: Site) -> Iterator[Problem]:
    """An older converter made a source's text, which may differ from what the document shows."""
    for source in site.view.sources():
        if convert.is_outdated(source):
            message = f"An older converter made the text of {source.origin}."
            yield Problem(source.page_path, message, f"Run {command('refresh')}.", source.converters)


def _other_digest(file: Path, copy: Path, digest: str) -> str:
    """A file that has its copy's size, and has not been touched since that was made, is not read."""
    try:
        status, kept = file.stat(), copy.stat()
        touched = max(status.st_mtime_ns, status.st_ctime_ns)
        if (status.st_size == kept.st_size and touched < kept.st_mtime_ns) or not file.is_file():
            return ""
        with file.open("rb") as stream:
            now = hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""
    return "" if now == digest else now


def _page(site: Site, source: str) -> str:
    return site.view.source(source).page_path

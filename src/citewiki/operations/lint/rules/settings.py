"""The schema and the vault's settings themselves."""

from collections.abc import Iterator

from citewiki.operations.lint.rules.findings import silenced_in_settings, silenced_on_page
from citewiki.operations.lint.rules.rule import RULES, Problem, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.approval import read_rule
from citewiki.store.privacy import near_misses
from citewiki.store.vault import SETTINGS_FILE, VAULT_KEYS


@rule("bad-schema", "error", in_view=True)
def bad_schema(site: Site) -> Iterator[Problem]:
    """The schema cannot be read."""
    if error := site.schema_error:
        yield Problem(error.file, error.cause, "Mend it: nothing can be written until then.", line=error.line)


@rule("ignored-setting", "warning")
def ignored_settings(site: Site) -> Iterator[Problem]:
    """citewiki.toml sets what a vault may not, or names a rule or a page that does not exist."""
    mistyped = dict(near_misses(site.vault.settings))
    for key, meant in mistyped.items():
        message = f"'{key}' is no setting, and stops every change and model call until it is mended."
        line = site.line_of(SETTINGS_FILE, key.rpartition(".")[2])
        yield Problem(SETTINGS_FILE, message, f"Did you mean {meant}?", key, line)
    for key in site.vault.settings.keys() - VAULT_KEYS - {own.partition(".")[0] for own in mistyped}:
        message = f"'{key}' has no effect here, since a vault is only data."
        line = site.line_of(SETTINGS_FILE, key)
        yield Problem(SETTINGS_FILE, message, "Set it with `citewiki config`.", key, line)
    yield from _unguarded(site)
    silenced = {path: set(silenced_on_page(site, path)) - {"all"} for path in site.texts}
    silenced[SETTINGS_FILE] = set(silenced_in_settings(site))
    silenced[site.layout.schema] = set(site.schema.lint.ignore)
    for path, codes in silenced.items():
        for code in codes - RULES.keys():
            advice = "`citewiki lint --rules` lists them."
            yield Problem(
                path, f"There is no rule '{code}' to silence.", advice, code, site.line_of(path, code)
            )


def _unguarded(site: Site) -> Iterator[Problem]:
    """A typing error would leave a page without approval, and nobody would be told."""
    wanted = read_rule(site.vault)
    pages = site.view.pages() if wanted else []
    for name in wanted.names if pages else ():
        if not any(wanted.names_page(name, page) for page in pages):
            advice = "Check its spelling, unless the page is still to come."
            line = site.line_of(SETTINGS_FILE, name)
            yield Problem(
                SETTINGS_FILE, f"approval names '{name}', which matches no page.", advice, name, line
            )

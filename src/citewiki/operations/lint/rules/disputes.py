"""Conflicts that wait for a person."""

from collections.abc import Iterator

from citewiki.core.records.conflicts import State
from citewiki.operations.lint.rules.rule import Problem, command, few, rule
from citewiki.operations.lint.rules.site import Site
from citewiki.store.queries import conflicts
from citewiki.text.sentences import shorten


@rule("open-conflict", "warning", in_view=True)
def open_conflicts(site: Site) -> Iterator[Problem]:
    """Sources disagree, and nobody has decided."""
    return _in_state(site, "open", "disagree")


@rule("possible-conflict", "hint", in_view=True)
def possible_conflicts(site: Site) -> Iterator[Problem]:
    """Sources may disagree, as far as rules can tell."""
    return _in_state(site, "possible", "may disagree")


def _in_state(site: Site, state: State, verb: str) -> Iterator[Problem]:
    for conflict in conflicts.in_state(site.view, state):
        sources = [site.view.source(side.source) for side in conflict.sides]
        keys = site.view.keys_of_quotes([side.id for side in conflict.sides])
        shared = max(site.subjects.keys() & keys, key=lambda key: (keys.count(key), key), default=None)
        path = site.subjects[shared].path if shared else sources[-1].page_path
        titles = few(list(dict.fromkeys(source.metadata.short_title for source in sources)))
        dismiss = command("conflicts", "dismiss", conflict.id)
        advice = f"Run {command('conflicts', 'settle', conflict.id, '--keep', 'SOURCE')}, or {dismiss}."
        yield Problem(
            path, f"{titles} {verb}: {shorten(conflict.question, 200)}", advice, conflict.id, of_page=False
        )

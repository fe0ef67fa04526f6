"""Rules about missing files, frontmatter and footnotes."""

from collections.abc import Iterator

import yaml

from citewiki.operations.lint.rule import Problem, Restore, rule
from citewiki.operations.lint.site import Site
from citewiki.text.frontmatter import split_frontmatter
from citewiki.text.markdown_links import find_footnote_marks
from citewiki.text.nested_data import DataLimitError, load_yaml
from citewiki.text.patterns import lazy_compile

_RESTORE_ADVICE = "`citewiki lint --fix` or `citewiki rebuild` restores it."
_FOOTNOTE_DEFINITION = lazy_compile(r"(?m)^[ >]*\[\^([^\]\s]+)\]:")


@rule("missing-page", "error")
def missing_pages(site: Site) -> Iterator[Problem]:
    """The file of a generated page is gone."""
    for path in site.entries.keys() - site.paths - site.moves.keys():
        yield Problem(path, "The file is gone.", _RESTORE_ADVICE, repair=Restore(path))


@rule("moved-page", "hint")
def moved_pages(site: Site) -> Iterator[Problem]:
    """A generated page was moved or renamed, and citewiki has not followed it yet."""
    for old_path, new_path in site.moves.items():
        yield Problem(new_path, f"This was {old_path}.", "`citewiki rebuild` or the next write follows it.")


@rule("damaged-text", "error")
def damaged_texts(site: Site) -> Iterator[Problem]:
    """A source's file in text/, which citations open, is gone or has lost blocks."""
    for path in site.damaged_texts:
        message = "Citations open this file, and it is gone or cut."
        yield Problem(path, message, _RESTORE_ADVICE, repair=Restore(path))


@rule("broken-frontmatter", "warning", cheap=True)
def broken_frontmatter(site: Site) -> Iterator[Problem]:
    """A page's properties are not YAML, so Obsidian shows none of them.

    Properties that are past a limit on nested data are reported too.
    """
    for path, text in site.texts.items():
        frontmatter, _ = split_frontmatter(text)
        try:
            load_yaml(frontmatter, fast=True)
        except DataLimitError as error:
            advice = "Simplify the properties. Until then, one that is past the limit is kept and not read."
            yield Problem(path, f"Its block of properties is {error}.", advice)
        except yaml.MarkedYAMLError as error:
            # The parser counts lines from 0, and does not see the opening "---".
            line = error.problem_mark.line + 2 if error.problem_mark else 1
            advice = "Put quotes around a value that holds a colon or starts with a sign."
            yield Problem(path, f"This is not YAML: {error.problem}.", advice, line=line)
        except yaml.YAMLError:
            yield Problem(path, "Its properties hold a character that YAML forbids.", "Delete the character.")


@rule("undefined-footnote", "warning", cheap=True)
def undefined_footnotes(site: Site) -> Iterator[Problem]:
    """A footnote mark has no footnote."""
    for path, text in site.texts.items():
        defined_labels = set(_FOOTNOTE_DEFINITION.findall(text.casefold()))
        for label, line in find_footnote_marks(text):
            if label.casefold() not in defined_labels:
                advice = f"Add a line that starts with [^{label}]: or delete the mark."
                yield Problem(path, f"[^{label}] has no footnote.", advice, key=label, line=line)

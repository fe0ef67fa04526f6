"""Matching CSS selectors in one pass over a page.

cssselect2 tests a selector by searching an element's ancestors and siblings again each time, which is not
linear. So it only tests the compound selectors here, and this module follows the combinators between them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cssselect2 import ElementWrapper, Matcher, SelectorError, parser
from cssselect2.compiler import CompiledSelector
from lxml.html import HtmlElement

Declarations = dict[str, tuple[str, bool]]
"""Each property's value, and whether it is marked as important."""

_FREE_TESTS = 3_000_000
_TESTS_PER_ELEMENT = 300


@dataclass(frozen=True)
class Rule:
    steps: tuple[tuple[str, Any], ...]
    """Each compound selector from left to right, with the combinator before it."""
    specificity: tuple[int, ...]
    pseudo_element: str
    declarations: Declarations

    @cached_property
    def required_names(self) -> frozenset[str]:
        """The classes and ids without which the rule matches nothing."""
        names = set()
        for _combinator, compound in self.steps:
            for simple in compound.simple_selectors:
                if isinstance(simple, parser.ClassSelector):
                    names.add(f".{simple.class_name}")
                elif isinstance(simple, parser.IDSelector):
                    names.add(f"#{simple.ident}")
        return frozenset(names)

    @cached_property
    def compiled_steps(self) -> list[Any]:
        try:
            return [CompiledSelector(parser.Selector(compound)) for _combinator, compound in self.steps]
        except (SelectorError, NotImplementedError, SyntaxError):
            return []


def selector_steps(tree: Any) -> tuple[tuple[str, Any], ...]:
    """Split a parsed selector at its combinators. One that cannot be tested in constant time has no steps."""
    steps = []
    while isinstance(tree, parser.CombinedSelector):
        steps.append((tree.combinator, tree.right))
        tree = tree.left
    steps.append(("", tree))
    if any(_searches_the_page(compound) for _combinator, compound in steps):
        return ()
    return tuple(reversed(steps))


def _searches_the_page(tree: Any) -> bool:
    if isinstance(tree, parser.CombinedSelector | parser.RelationalSelector):
        return True
    if isinstance(tree, parser.CompoundSelector):
        return any(_searches_the_page(simple) for simple in tree.simple_selectors)
    if any(getattr(argument, "lower_value", "") == "of" for argument in getattr(tree, "arguments", ())):
        return True
    if isinstance(tree, parser.PseudoClassSelector | parser.FunctionalPseudoClassSelector):
        return bool(tree.name.endswith("-of-type"))
    return any(_searches_the_page(inner.parsed_tree) for inner in getattr(tree, "selector_list", ()))


class TooManyTestsError(Exception):
    """The style sheets need far more work than a page of this size should."""


class _MeteredMatcher(Matcher):  # type: ignore[misc]
    tests_left = _FREE_TESTS

    def add_relevant_selectors(self, element: Any, selectors: list[Any], relevant: list[Any]) -> None:
        self.tests_left -= len(selectors)
        if self.tests_left < 0:
            raise TooManyTestsError
        Matcher.add_relevant_selectors(element, selectors, relevant)


def match_rules(page: HtmlElement, rules: Iterable[Rule]) -> dict[HtmlElement, list[Rule]]:
    """Give the rules that match each element, from the weakest to the strongest."""
    names = {f"#{identifier}" for identifier in page.xpath("//@id")}
    for classes in page.xpath("//@class"):
        names.update(f".{name}" for name in classes.split())
    usable_rules = [rule for rule in rules if rule.required_names <= names and rule.compiled_steps]
    if not usable_rules:
        return {}
    search = _Search(usable_rules)
    search.visit_siblings(iter([ElementWrapper.from_html_root(page)]), parent_steps=set())
    return search.matches


class _Search:
    """A step is a pair of a rule's index and a position in its selector."""

    def __init__(self, rules: list[Rule]) -> None:
        self.matches: dict[HtmlElement, list[Rule]] = {}
        self._rules = rules
        self._ancestor_steps: Counter[tuple[int, int]] = Counter()
        self._matcher = _MeteredMatcher()
        for index, rule in enumerate(rules):
            for position, compiled in enumerate(rule.compiled_steps):
                self._matcher.add_selector(compiled, (index, position))

    def visit_siblings(self, siblings: Iterator[Any], parent_steps: set[tuple[int, int]]) -> None:
        earlier_steps: set[tuple[int, int]] = set()
        previous_steps: set[tuple[int, int]] = set()
        for sibling in siblings:
            reached = {" ": self._ancestor_steps, ">": parent_steps, "+": previous_steps, "~": earlier_steps}
            previous_steps = self._match(sibling, reached)
            earlier_steps |= previous_steps
            if len(sibling.etree_element):
                self._ancestor_steps.update(previous_steps)
                self.visit_siblings(sibling.iter_children(), previous_steps)
                for step in previous_steps:
                    self._ancestor_steps[step] -= 1
                    if not self._ancestor_steps[step]:
                        del self._ancestor_steps[step]

    def _match(self, wrapper: Any, reached: dict[str, Any]) -> set[tuple[int, int]]:
        """Record the rules that end at this element, and give the steps from which others can go on."""
        self._matcher.tests_left += _TESTS_PER_ELEMENT
        open_steps = set()
        complete = []
        for *_ranks, (index, position) in self._matcher.match(wrapper):
            rule = self._rules[index]
            if position and (index, position - 1) not in reached[rule.steps[position][0]]:
                continue
            if position == len(rule.steps) - 1:
                complete.append((rule.specificity, index))
            else:
                open_steps.add((index, position))
        if complete:
            self.matches[wrapper.etree_element] = [self._rules[index] for _, index in sorted(complete)]
        return open_steps

"""Finds the passages whose meaning depends on the passage before them."""

from collections.abc import Sequence

import regex

from citewiki.core.records.statements import Statement
from citewiki.text.patterns import lazy_compile

_OPENING_PRONOUN = lazy_compile(
    r"""
    ^ \W* (?: \w+ ,? [ ] ){0,2}?  # Up to two words may come first.
    (?: (?: it|its|they|them|their|he|his|she|her|this|these|those|both|such|the\ (?:former|latter)
          | er|sie|ihre?[nmrs]?|seine?[nmrs]?|diese?[nmrs]?|beide           # German
          | ils?|elles?|cela|ceci|celui|celle|ceux|cette?|ces|leurs?        # French
          | él|ell[ao]s?|est[aeo]s?|es[aeo]s?|el[ae]s?|isso|isto|ess[ae]s?  # Spanish and Portuguese
          | он[аио]?|его|е[её]|их|эт(?:от?|а|и)                             # Russian
        ) \b
      | [它他她这其该] | [そこ][のれ] | 彼  # Chinese and Japanese
    )
    | ^ \W* (?:that|es|das) \b  # These count only as the very first word.
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def opens_with_pronoun(text: str) -> bool:
    return bool(_OPENING_PRONOUN.match(text))


def antecedent(statements: Sequence[Statement], index: int) -> Statement | None:
    """Return the statement on which the one at `index` depends, if there is one.

    That is the statement before one that opens with a pronoun, or the lead-in of a list item.
    """
    statement = statements[index]
    position = statement.position
    if position.form == "row" or statement.kind == "quote":
        return None
    has_pronoun = opens_with_pronoun(statement.text)
    is_in_list = bool(position.markers)
    for earlier_index in reversed(range(index)):
        earlier = statements[earlier_index]
        if earlier.position.headings != position.headings:
            break
        if has_pronoun and (earlier.position.block == position.block or not is_in_list):
            return earlier
        if not is_in_list:
            break
        is_outside_the_list = len(earlier.position.markers) < len(position.markers)
        if is_outside_the_list:
            is_lead_in = earlier.text.endswith((":", "："))
            return earlier if has_pronoun or is_lead_in else None
    return None

"""Which passages mean something else once the passage before them changes."""

from collections.abc import Sequence

import regex

from citewiki.core.records.statements import Statement

_OPENS_WITH_PRONOUN = regex.compile(
    r"""^\W*(?:\w+,?\ ){0,2}?
    (?: (?: it|its|they|them|their|he|his|she|her|this|these|those|both|such|the\ (?:former|latter)
          | er|sie|ihre?[nmrs]?|seine?[nmrs]?|diese?[nmrs]?|beide
          | ils?|elles?|cela|ceci|celui|celle|ceux|cette?|ces|leurs?
          | él|ell[ao]s?|est[aeo]s?|es[aeo]s?|el[ae]s?|isso|isto|ess[ae]s?
          | он[аио]?|его|е[её]|их|эт(?:от?|а|и)
        )\b
      | [它他她这其该]|[そこ][のれ]|彼 )
    | ^\W*(?:that|es|das)\b""",
    regex.VERBOSE | regex.IGNORECASE,
)


def opens_with_pronoun(text: str) -> bool:
    return bool(_OPENS_WITH_PRONOUN.match(text))


def antecedent(statements: Sequence[Statement], index: int) -> Statement | None:
    """The passage before one that opens with a pronoun, or the lead-in of a list item."""
    statement = statements[index]
    position = statement.position
    if position.form == "row" or statement.kind == "quote":
        return None
    leans_back = opens_with_pronoun(statement.text)
    for number in range(index - 1, -1, -1):
        earlier = statements[number]
        if earlier.position.headings != position.headings:
            break
        if leans_back and (earlier.position.block == position.block or not position.markers):
            return earlier
        if not position.markers:
            break
        if len(earlier.position.markers) < len(position.markers):
            return earlier if leans_back or earlier.text.endswith((":", "：")) else None
    return None

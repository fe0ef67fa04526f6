"""What a document's own word for its standing means."""

import re

_SUPERSEDED = re.compile(r"supersed|obsolet|replaced|retract", re.IGNORECASE)
_GIVEN_UP = re.compile(r"reject|withdr|deprecated", re.IGNORECASE)


def says_superseded(standing: str) -> bool:
    """Tell whether the standing says that another document has taken this one's place."""
    return bool(_SUPERSEDED.search(standing))


def says_outdated(standing: str) -> bool:
    """Tell whether the document is superseded, or given up with or without a successor."""
    return says_superseded(standing) or bool(_GIVEN_UP.search(standing))

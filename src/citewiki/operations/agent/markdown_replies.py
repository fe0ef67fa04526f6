"""A reply to `write` that is plain Markdown. Its front matter holds the reply's other keys."""

import json

import regex
import yaml

from citewiki.llm.response_schema import MalformedReplyError
from citewiki.text.frontmatter import find_frontmatter
from citewiki.text.nested_data import DataLimitError, load_yaml
from citewiki.text.patterns import lazy_compile

_HEADING = lazy_compile(r"^#{1,6} ", regex.MULTILINE)
_HINT = "write it as YAML keys such as `conflicts`, `tags` and `more`, between two lines of ---"


def is_markdown(text: str) -> bool:
    """Tell Markdown from JSON, in which no line starts with a heading's mark."""
    start = text.lstrip()
    if start.startswith("---"):
        return True
    return not start.startswith(("{", "```")) and bool(_HEADING.search(start))


def as_json(text: str) -> str:
    """Return the JSON reply that the Markdown stands for."""
    text = text.replace("\r\n", "\n")
    front_matter = find_frontmatter(text)
    if front_matter is None:
        if text.lstrip().startswith("---"):
            raise MalformedReplyError([f"the front matter does not end; {_HINT}"])
        return json.dumps({"markdown": text})
    try:
        keys = load_yaml(front_matter.content) or {}
    except (yaml.YAMLError, DataLimitError) as error:
        cause = " ".join(str(error).split())
        raise MalformedReplyError([f"the front matter cannot be read ({cause}); {_HINT}"]) from None
    if not isinstance(keys, dict):
        raise MalformedReplyError([f"the front matter has no keys; {_HINT}"])
    given = {key: value for key, value in keys.items() if value}
    return json.dumps(given | {"markdown": text[front_matter.end :]})

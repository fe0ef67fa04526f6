"""Splitting what an agent sends into one reply for each task."""

import json
from collections.abc import Mapping

from citewiki.core.errors import CitewikiError
from citewiki.operations.agent.markdown_replies import is_markdown
from citewiki.operations.agent.sentence_numbers import RENUMBERED_SUFFIX
from citewiki.text.patterns import lazy_compile

_TASK_KEY = lazy_compile(rf'"([0-9a-z]{{16}}(?:{RENUMBERED_SUFFIX})?)"\s*:')

Replies = str | Mapping[str, object]
"""Replies by task id, or that as JSON text. For None, `builtin` replies. One to `write` may be Markdown."""


class BadRepliesError(CitewikiError):
    code = "bad-replies"

    def __init__(self, cause: str) -> None:
        super().__init__(
            f'The replies {cause}. Give one object: {{"TASK_ID": REPLY, "TASK_ID": REPLY}}. '
            "For a file with one task's reply, such as Markdown, name the task with --task ID."
        )


def reply_texts(replies: Replies) -> dict[str, str | None]:
    """Return the text of each reply by its task's id. None stands for a task that the agent skips."""
    try:
        parsed = json.loads(replies) if isinstance(replies, str) else replies
    except (ValueError, RecursionError) as error:
        return _split_invalid_json(str(replies), error)
    if not isinstance(parsed, Mapping):
        raise BadRepliesError("are not a JSON object")
    texts: dict[str, str | None] = {}
    for task_id, reply in parsed.items():
        if reply is None or isinstance(reply, str):
            texts[task_id] = reply
        else:
            texts[task_id] = json.dumps(reply, ensure_ascii=False)
    return texts


def _split_invalid_json(text: str, error: Exception) -> dict[str, str | None]:
    """Split the text at its task ids, so that one syntax error does not cost the agent its other replies."""
    _, *pieces = _TASK_KEY.split(text)
    if not pieces:
        if is_markdown(text):
            raise BadRepliesError("are Markdown that names no task")
        raise BadRepliesError(f"are not valid JSON ({error})" if text.strip() else "are empty")
    texts = {}
    for task_id, piece in zip(pieces[::2], pieces[1::2], strict=True):
        texts[task_id] = _first_value(piece.strip())
    return texts


def _first_value(text: str) -> str | None:
    """Take a reply that is a string or null out of the punctuation that follows it. Leave any other as is."""
    try:
        value, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return text
    return value if value is None or isinstance(value, str) else text

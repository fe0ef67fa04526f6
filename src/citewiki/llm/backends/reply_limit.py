"""Sending a reply's limit of tokens in a form that the server takes."""

import re

from pydantic_ai.settings import ModelSettings

from citewiki.llm.backends.providers import Endpoint, is_openai_compatible_server

_LOWEST_LIMIT = 1_000
_MENTIONS_LIMIT = re.compile(r"max_?(completion|output)?_?tokens|in the completion", re.IGNORECASE)
_MENTIONS_TOKEN_COUNT = re.compile(r"\d{4}")


class ReplyLimit:
    """Learns from rejections under which name a server takes the limit, and how high it may be."""

    def __init__(self, endpoint: Endpoint) -> None:
        # Many compatible servers know only `max_tokens`, and ignore OpenAI's `max_completion_tokens`.
        self._sends_both_names = is_openai_compatible_server(endpoint.provider, endpoint.address)
        self._highest_limit: int | None = None

    def settings(self, tokens: int | None) -> ModelSettings:
        """Return the settings that limit a reply to at most so many tokens."""
        if tokens is None:
            return ModelSettings()
        tokens = min(tokens, self._highest_limit or tokens)
        if self._sends_both_names:
            return ModelSettings(max_tokens=tokens, extra_body={"max_tokens": tokens})
        return ModelSettings(max_tokens=tokens)

    def adapt(self, rejected: ModelSettings, message: str) -> bool:
        """Prepare another try after the server has rejected these settings. Return whether there is one."""
        if not _MENTIONS_LIMIT.search(message):
            return False
        if "extra_body" in rejected and not _MENTIONS_TOKEN_COUNT.search(message):
            self._sends_both_names = False
            return True
        lower_limit = rejected.get("max_tokens", 0) // 2
        if lower_limit < _LOWEST_LIMIT:
            return False
        self._highest_limit = min(lower_limit, self._highest_limit or lower_limit)
        return True

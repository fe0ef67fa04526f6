"""pydantic-ai's model for chat completions, with the mark that tells which server software answered."""

from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import OpenAIChatModel


class FingerprintedChatModel(OpenAIChatModel):
    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any]:
        details = super()._process_provider_details(response) or {}
        return {**details, "system_fingerprint": response.system_fingerprint}

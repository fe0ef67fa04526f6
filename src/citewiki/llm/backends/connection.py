"""One call to a provider, through pydantic-ai's direct API."""

import anyio
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from citewiki.core.errors import CitewikiError
from citewiki.core.records.tasks import ResponseSchema, Task
from citewiki.llm.backends.calls import (
    CallError,
    CallUsage,
    Completion,
    ModelUnavailableError,
    NoReplyInTimeError,
    RejectedReply,
    TooLongError,
    TransientError,
)
from citewiki.llm.backends.diagnosis import MOST_TRIES, diagnose, rejection_message, rejects_schemas
from citewiki.llm.backends.providers import Endpoint
from citewiki.llm.backends.redaction import HIDDEN, quote_safely
from citewiki.llm.backends.reply_limit import ReplyLimit
from citewiki.llm.response_schema import reply_schema

# A shorter key is a local server's stand-in, such as "ollama", and may be a word of the source.
SHORTEST_REAL_KEY = 16
OLLAMA_FINGERPRINT = "fp_ollama"


class Connection:
    """Calls one endpoint, and remembers which options its server has rejected."""

    def __init__(self, endpoint: Endpoint, client: Client, timeout: float) -> None:
        self._endpoint = endpoint
        self._client = client
        self._timeout = timeout
        self._reply_limit = ReplyLimit(endpoint)
        self._takes_schemas = bool(client.profile.get("supports_json_schema_output"))

    async def ask(self, task: Task[ResponseSchema], rejected: RejectedReply | None) -> Completion:
        is_schema_native = self._takes_schemas
        limit_settings = self._reply_limit.settings(task.reply_limit)
        try:
            with anyio.fail_after(self._timeout):
                response = await model_request(
                    self._client,
                    _messages(task, rejected),
                    model_settings={"timeout": self._timeout, "max_retries": 0, **limit_settings},
                    model_request_parameters=_output_parameters(task, is_schema_native=is_schema_native),
                    instrument=False,
                )
        except TimeoutError:
            raise NoReplyInTimeError(self._timeout) from None
        except ModelUnavailableError:
            raise
        except Exception as error:
            # An odd response makes an SDK raise anything. The cause is dropped: it may quote the key.
            raise self._handle_error(error, limit_settings, is_schema_native=is_schema_native) from None
        return self._completion(response)

    def _handle_error(
        self, error: Exception, limit_settings: ModelSettings, *, is_schema_native: bool
    ) -> CitewikiError:
        """Return the error to raise. If the server rejected an option, the next try goes without it."""
        if self._reply_limit.adapt(limit_settings, rejection_message(error)):
            return TransientError(
                "the server rejected the reply limit", "Run again.", tries=MOST_TRIES, wait=0
            )
        if is_schema_native and rejects_schemas(error):
            self._takes_schemas = False
            return TransientError("the server takes no reply schema", "Run again.", tries=MOST_TRIES, wait=0)
        return diagnose(error, self._endpoint, self._timeout)

    def _completion(self, response: ModelResponse) -> Completion:
        key = self._endpoint.key
        details = response.provider_details or {}
        text = response.text or ""
        usage = CallUsage(
            calls=1,
            prompt_tokens=response.usage.input_tokens,
            completion_tokens=response.usage.output_tokens,
            cached_tokens=response.usage.cache_read_tokens,
            cache_write_tokens=response.usage.cache_write_tokens,
        )
        if details.get("system_fingerprint") == OLLAMA_FINGERPRINT:
            raise ModelUnavailableError(
                self._endpoint.name,
                f"{self._endpoint.server} passes calls to Ollama's OpenAI-compatible API, "
                "which cuts a long prompt without saying so",
                f"Use ollama:{self._endpoint.model}, with an address that serves Ollama's own API.",
                was_called=True,
            )
        if response.finish_reason == "length":
            raise TooLongError("the reply was cut off", usage)
        if response.finish_reason == "content_filter":
            reason = quote_safely(str(details.get("refusal", text)), [key])
            cause = f"the model refused ({reason})" if reason else "the model refused"
            raise CallError(cause, "Choose another model for this source.", usage)
        if len(key) >= SHORTEST_REAL_KEY:
            text = text.replace(key, HIDDEN)
        return Completion(text, usage)


def _messages(task: Task[ResponseSchema], rejected: RejectedReply | None) -> list[ModelMessage]:
    """Return the conversation: the task, and then any rejected reply with the request to fix it."""
    content: str | list[UserContent] = task.input_text
    if task.image:
        content = [BinaryContent(task.image, media_type=task.input["media_type"]), task.input_text]
    task_message = ModelRequest([UserPromptPart(content)], instructions=task.instructions)

    # Providers reject an empty turn, so after an empty reply the task is simply sent again.
    if rejected is None or not rejected.text.strip():
        return [task_message]
    problems = "".join(f"- {problem}\n" for problem in rejected.problems)
    request = f"That reply has problems:\n{problems}Give the whole reply again, fixed, as one JSON object."
    return [
        task_message,
        ModelResponse([TextPart(rejected.text)]),
        ModelRequest([UserPromptPart(request)], instructions=task.instructions),
    ]


def _output_parameters(task: Task[ResponseSchema], *, is_schema_native: bool) -> ModelRequestParameters:
    """A native schema is enforced by the provider. Any other is appended to the instructions."""
    return ModelRequestParameters(
        output_mode="native" if is_schema_native else "prompted",
        output_object=OutputObjectDefinition(reply_schema(task), name=task.kind, strict=is_schema_native),
    )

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
    Correction,
    ModelUnavailableError,
    NoReplyInTimeError,
    PassingError,
    TooLongError,
)
from citewiki.llm.backends.diagnosis import MOST_TRIES, diagnose, rejection, rejects_schemas
from citewiki.llm.backends.providers import Endpoint
from citewiki.llm.backends.redaction import HIDDEN, quote_safely
from citewiki.llm.backends.reply_limit import ReplyLimit
from citewiki.llm.response_schema import reply_schema

# A shorter key is a local server's stand-in, such as "ollama", and may be a word of the source.
SHORTEST_REAL_KEY = 16
OLLAMA_FINGERPRINT = "fp_ollama"


class Connection:
    def __init__(self, endpoint: Endpoint, client: Client, timeout: float) -> None:
        self._endpoint = endpoint
        self._client = client
        self._timeout = timeout
        self._reply_limit = ReplyLimit(endpoint)
        self._takes_schemas = bool(client.profile.get("supports_json_schema_output"))

    async def ask(self, task: Task[ResponseSchema], correction: Correction | None) -> Completion:
        native, limit = self._takes_schemas, self._reply_limit.settings(task.reply_limit)
        try:
            with anyio.fail_after(self._timeout):
                response = await model_request(
                    self._client,
                    _messages(task, correction),
                    model_settings={"timeout": self._timeout, "max_retries": 0, **limit},
                    model_request_parameters=_output(task, native=native),
                    instrument=False,
                )
        except TimeoutError:
            raise NoReplyInTimeError(self._timeout) from None
        except ModelUnavailableError:
            raise
        except Exception as error:
            # An odd response makes an SDK raise anything. The cause is dropped: it may quote the key.
            raise self._explain(error, limit, native=native) from None
        return self._completion(response)

    def _explain(self, error: Exception, limit: ModelSettings, *, native: bool) -> CitewikiError:
        if self._reply_limit.give_way(limit, rejection(error)):
            return PassingError("the server rejected the reply limit", "Run again.", tries=MOST_TRIES, wait=0)
        if native and rejects_schemas(error):
            self._takes_schemas = False
            return PassingError("the server takes no reply schema", "Run again.", tries=MOST_TRIES, wait=0)
        return diagnose(error, self._endpoint, self._timeout)

    def _completion(self, response: ModelResponse) -> Completion:
        used, key = response.usage, self._endpoint.key
        usage = CallUsage(
            1, used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens
        )
        text = response.text or ""
        if (response.provider_details or {}).get("system_fingerprint") == OLLAMA_FINGERPRINT:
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
            reason = quote_safely(str((response.provider_details or {}).get("refusal", text)), [key])
            cause = "the model refused" + (f" ({reason})" if reason else "")
            raise CallError(cause, "Choose another model for this source.", usage)
        return Completion(text.replace(key, HIDDEN) if len(key) >= SHORTEST_REAL_KEY else text, usage)


def _messages(task: Task[ResponseSchema], correction: Correction | None) -> list[ModelMessage]:
    def user(text: str, image: bytes = b"") -> ModelRequest:
        content: str | list[UserContent] = (
            [BinaryContent(image, media_type=task.input["media_type"]), text] if image else text
        )
        return ModelRequest([UserPromptPart(content)], instructions=task.instructions)

    # Providers reject an empty turn, so after an empty reply the task is simply put again.
    if correction is None or not correction.reply.strip():
        return [user(task.input_text, task.image)]
    problems = "".join(f"- {problem}\n" for problem in correction.problems)
    return [
        user(task.input_text, task.image),
        ModelResponse([TextPart(correction.reply)]),
        user(f"That reply has problems:\n{problems}Give the whole reply again, mended, as one JSON object."),
    ]


def _output(task: Task[ResponseSchema], *, native: bool) -> ModelRequestParameters:
    """A schema that is not native is appended to the instructions."""
    return ModelRequestParameters(
        output_mode="native" if native else "prompted",
        output_object=OutputObjectDefinition(reply_schema(task), name=task.kind, strict=native),
    )

"""What a provider's error means for the run, and what the user can do about it."""

import re
from http import HTTPStatus

from pydantic_ai import exceptions as provider

from citewiki.core.errors import CitewikiError
from citewiki.llm.backends.calls import (
    CallError,
    ModelUnavailableError,
    NoReplyInTimeError,
    OverloadedError,
    PassingError,
    TooLongError,
    UnreachableError,
)
from citewiki.llm.backends.providers import Endpoint
from citewiki.llm.backends.redaction import quote_safely
from citewiki.llm.backends.retirement import retirement_notice

MOST_TRIES = 6
CONTENT_TOO_LARGE = 413
# A redirect is never followed, since the key and the text would go with it.
WRONG_ADDRESS = (301, 302, 303, 307, 308, 405)

# Local servers word an overflow in ways that pydantic-ai does not know.
_OVERFLOW = re.compile(r"context[ _](size|length|window)|(prompt|input) (is )?too long", re.IGNORECASE)
_SCHEMA = re.compile(
    r"response_?format|schema|output[_ ](format|config)|structured output|json mode", re.IGNORECASE
)


def rejects_schemas(error: Exception) -> bool:
    rejected = isinstance(error, provider.ModelRequestRejectedError)
    return rejected and not _overflows(error) and bool(_SCHEMA.search(_words(error)))


def rejection(error: Exception) -> str:
    """What the server said if it rejected the request, and otherwise nothing."""
    return _words(error).partition(": ")[2] if isinstance(error, provider.ModelRequestRejectedError) else ""


def diagnose(error: Exception, endpoint: Endpoint, timeout: float) -> CitewikiError:
    said = quote_safely(_words(error), [endpoint.key])
    if isinstance(error, provider.ModelConnectionError) and error.phase == "connect":
        reason = quote_safely(str(_first_cause(error)), [endpoint.key]) or said
        remedy = "Check the network and the address (--base-url), and that the server is running."
        cause = f"{endpoint.server} cannot be reached ({reason})"
        return UnreachableError(ModelUnavailableError(endpoint.name, cause, remedy))
    if isinstance(error, provider.ModelTimeoutError) and error.phase:
        return NoReplyInTimeError(timeout)
    return _unavailable(error, endpoint, said) or _failed_call(error, said)


def _unavailable(error: Exception, endpoint: Endpoint, said: str) -> ModelUnavailableError | None:
    match error:
        case provider.ModelAuthenticationError():
            cause = "refused the key" if endpoint.key else "wants a key"
            remedy = f"Set {endpoint.key_variable} to a key that may use this model."
        case provider.ModelQuotaExceededError():
            cause = "says that the credit or quota is used up"
            remedy = "Raise it with the provider, and run again: the replies so far are kept."
        case provider.ModelNotFoundError():
            cause = "has no such model or path"
            remedy = retirement_notice(endpoint.name) or (
                "Check the model's name, and the address (--base-url), which often ends in /v1."
            )
        case _ if _status(error) in WRONG_ADDRESS:
            cause = "does not serve models at this address"
            remedy = "Check the address (--base-url), which often ends in /v1."
        case _:
            return None
    return ModelUnavailableError(
        endpoint.name, f"{endpoint.server} {cause} ({said})", remedy, was_called=True
    )


def _failed_call(error: Exception, said: str) -> CallError:
    wait = error.retry_after if isinstance(error, provider.ModelAPIError) else None
    later = f"Run again in {wait:.0f} seconds" if wait else "Run again later"
    match error:
        case provider.ModelRateLimitError():
            remedy = f"{later}, or lower --parallel."
            return OverloadedError(f"the rate limit was reached ({said})", remedy, wait=wait)
        case provider.ModelUnavailableError():
            return OverloadedError(f"the server is overloaded ({said})", f"{later}.", wait=wait)
        case _ if _overflows(error):
            return TooLongError(f"the prompt is too long for the model ({said})")
        case provider.ContentFilterError():
            remedy = "Choose another model for this source."
            return CallError(f"the model refused ({said})", remedy, may_be_billed=_status(error) is None)
        case provider.ModelRequestRejectedError():
            return CallError(
                f"the server rejected the request ({said})", "Check the model's name, or try another."
            )
        case _:
            # After a dropped connection or a gateway's error, the model may well have finished.
            may_be_billed = _status(error) != HTTPStatus.INTERNAL_SERVER_ERROR
            cause = f"the server failed ({said})"
            return PassingError(cause, f"{later}.", tries=4, wait=wait, may_be_billed=may_be_billed)


def _overflows(error: Exception) -> bool:
    return isinstance(error, provider.ModelContextWindowExceededError) or (
        isinstance(error, provider.ModelHTTPError)
        and (error.status_code == CONTENT_TOO_LARGE or bool(_OVERFLOW.search(_words(error))))
    )


def _status(error: Exception) -> object:
    """pydantic-ai gives a redirect no status, but the SDK's own error has it."""
    cause = error.__cause__
    return getattr(error, "status_code", None) or getattr(cause, "status_code", getattr(cause, "code", None))


def _words(error: Exception) -> str:
    if not isinstance(error, provider.ModelHTTPError):
        known = isinstance(error, provider.AgentRunError)
        return str(error) if known else f"its response cannot be read: {error}"
    body = error.body
    for key in ("error", "message"):
        if isinstance(body, dict):
            body = body.get(key, body)
    return f"HTTP {error.status_code}: {str(body).rstrip('.')}" if body else f"HTTP {error.status_code}"


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__cause__) if error.__cause__ else error

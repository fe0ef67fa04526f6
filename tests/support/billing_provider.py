"""A script for `ProviderServer` that keeps a bill, and cuts replies at the limit that it is sent."""

import json
import threading

from support.provider_server import WIRES, HangUp, Raw, Stopped

PRICE = ("--price", "3,15")
BOATS = ("Alder", "Birch", "Cedar", "Damson", "Elder", "Fennel")
_COMPLETION_TOKEN_KEYS = {"output_tokens", "completion_tokens", "candidatesTokenCount", "eval_count"}


def notes(vault):
    """Write six short sources, each about another boat."""
    text = "# {0} notes\n\n{0} runs across the sound.\n\n{0} carries {1} passengers.\n\n{0} burns diesel.\n"
    return [vault.source(f"{name}.md", text.format(name, 20 + number)) for number, name in enumerate(BOATS)]


def reply_limit(call):
    settings = call.body | call.body.get("generationConfig", {}) | call.body.get("options", {})
    names = ("max_completion_tokens", "max_tokens", "maxOutputTokens", "num_predict")
    return next((settings[name] for name in names if name in settings), 1_000_000)


class BillingProvider:
    """It counts a token for each byte of a prompt, which is the most that any tokenizer does."""

    def __init__(self):
        self.script = lambda call: call.good_reply
        self.thinking = lambda number: 0
        """The tokens of thinking, by the number of the call."""
        self.dollars = 0
        self.cut_off = 0
        self._calls = 0
        self._lock = threading.Lock()

    def __call__(self, call):
        with self._lock:
            number = self._calls
            self._calls += 1
        reply = self.script(call)
        text = reply
        stop_reason = "end"
        if isinstance(reply, Stopped):
            text = reply.text
            stop_reason = reply.why
        if isinstance(text, dict):
            text = json.dumps(text)

        prompt_tokens = len("".join([call.system, *call.turns, json.dumps(call.schema)]).encode())
        wanted_tokens = self.thinking(number)
        if isinstance(text, str):
            wanted_tokens += len(text) // 4
        completion_tokens = min(wanted_tokens, reply_limit(call))
        is_cut_off = completion_tokens < wanted_tokens
        with self._lock:
            self.dollars += (3 * prompt_tokens + 15 * completion_tokens) / 1e6
            self.cut_off += is_cut_off

        if isinstance(reply, HangUp):
            return reply
        _, write = WIRES.get(call.provider, WIRES["openai"])
        body = write("", "length", prompt_tokens) if is_cut_off else write(text, stop_reason, prompt_tokens)
        return Raw(200, _with_completion_tokens(body, completion_tokens))


def _with_completion_tokens(body, tokens):
    for counts in (body, body.get("usage", {}), body.get("usageMetadata", {})):
        for name in counts.keys() & _COMPLETION_TOKEN_KEYS:
            counts[name] = tokens
    return body

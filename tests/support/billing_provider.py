"""A script for `ProviderServer` that keeps a bill, and cuts replies at the limit that it is sent."""

import json
import threading

from support.provider_server import WIRES, HangUp, Raw, Stopped

PRICE = ("--price", "3,15")
BOATS = ("Alder", "Birch", "Cedar", "Damson", "Elder", "Fennel")


def notes(vault):
    """Six short sources, each about a boat of its own."""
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
            number, self._calls = self._calls, self._calls + 1
        reply = self.script(call)
        text, why = (reply.text, reply.why) if isinstance(reply, Stopped) else (reply, "end")
        text = json.dumps(text) if isinstance(text, dict) else text
        prompt = len("".join([call.system, *call.turns, json.dumps(call.schema)]).encode())
        wanted = self.thinking(number) + (len(text) // 4 if isinstance(text, str) else 0)
        completion = min(wanted, reply_limit(call))
        with self._lock:
            self.dollars += (3 * prompt + 15 * completion) / 1e6
            self.cut_off += completion < wanted
        if isinstance(reply, HangUp):
            return reply
        write = WIRES.get(call.provider, WIRES["openai"])[1]
        body = write(text, why, prompt) if completion == wanted else write("", "length", prompt)
        return Raw(200, _with_completion_tokens(body, completion))


def _with_completion_tokens(body, tokens):
    for counts in (body, body.get("usage", {}), body.get("usageMetadata", {})):
        for name in counts.keys() & {
            "output_tokens",
            "completion_tokens",
            "candidatesTokenCount",
            "eval_count",
        }:
            counts[name] = tokens
    return body

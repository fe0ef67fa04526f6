"""A server that, like Ollama, cuts a prompt that exceeds the context unless it is told not to.

A token is a character here, as it nearly is in Chinese.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.provider_server import Call

DEFAULT_CONTEXT = 4096


class OllamaServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.version = "0.12.6"
        self.trained_context = 131_072
        self.is_behind_gateway = False
        """A gateway passes on the OpenAI-compatible API alone."""
        self.calls = []
        self.refused = []
        """The calls that got an error, because their prompt was too long."""
        self.cut = []
        """The calls of whose prompt a part was dropped without an error."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        pages = {"/": "Ollama is running", "/api/version": {"version": self.server.version}}
        if self.path not in pages or self.server.is_behind_gateway:
            return self._send(404, "404 page not found")
        return self._send(200, pages[self.path])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        is_native = self.path == "/api/chat" and not self.server.is_behind_gateway
        if not is_native and self.path != "/v1/chat/completions":
            return self._send(404, "404 page not found")
        system, *turns = (message["content"] for message in body["messages"])
        schema = body.get("format") if is_native else body["response_format"]["json_schema"]["schema"]
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call("ollama", self.path, headers, body, system, turns, schema)
        self.server.calls.append(call)

        native_body = body if is_native else {}
        context = min(
            native_body.get("options", {}).get("num_ctx", DEFAULT_CONTEXT), self.server.trained_context
        )
        prompt_tokens = len(system) + sum(map(len, turns))
        if prompt_tokens >= context:
            if native_body.get("truncate") is False:
                self.server.refused.append(call)
                message = (
                    f"request ({prompt_tokens} tokens) exceeds the available context size ({context} tokens)"
                )
                return self._send(400, {"error": message})
            self.server.cut.append(call)
            prompt_tokens = context // 2 + 3
        reply = json.dumps(call.good_reply, ensure_ascii=False)
        reason = "stop"
        if prompt_tokens + len(reply) > context:
            if native_body.get("shift") is False:
                reply = reply[: context - prompt_tokens]
                reason = "length"
            else:
                self.server.cut.append(call)
        write = _native_reply if is_native else _compatible_reply
        return self._send(200, write({"role": "assistant", "content": reply}, reason, prompt_tokens))

    def _send(self, status, body):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(body, str) else "application/json")
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _native_reply(message, reason, prompt_tokens):
    counts = {"prompt_eval_count": prompt_tokens, "eval_count": len(message["content"])}
    return {"model": "small", "message": message, "done": True, "done_reason": reason, **counts}


def _compatible_reply(message, reason, prompt_tokens):
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "small",
        "system_fingerprint": "fp_ollama",
        "choices": [{"index": 0, "finish_reason": reason, "message": message}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 1, "total_tokens": prompt_tokens + 1},
    }

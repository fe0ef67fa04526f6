"""A server for the embedding APIs of OpenAI and Google. Ollama and Azure serve the first of them."""

import base64
import json
import re
import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYNONYMS = {
    "vessel": "boat", "fuel": "diesel", "crash": "failed", "program": "software", "owls": "birds",
    "eat": "hunt", "bread": "loaf", "oven": "bake", "built": "finished", "match": "team", "won": "scored",
    "earn": "profit", "company": "firm", "fever": "temperature", "medicine": "tablets", "violin": "music",
    "learn": "lessons",
}  # fmt: skip


def vector_of(text, dimensions):
    """Hash the words. As in many real models, all texts share a large part, so no cosine is small."""
    words = {SYNONYMS.get(word, word) for word in re.findall(r"\w{4,}|eat|won", text.lower())}
    vector = [0.0] * dimensions
    for word in words:
        vector[zlib.crc32(word.encode()) % dimensions] += len(words) ** -0.5
    return [component + 2 * dimensions**-0.5 for component in vector]


class EmbeddingServer(ThreadingHTTPServer):
    """It keeps the `texts` and `paths` that it was sent. `on_call` may return an HTTP status to fail with."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.texts = []
        self.paths = []
        self.dimensions = 768
        self.on_call = lambda texts: None

    def choose(self, monkeypatch):
        """Make this server the user's embedding model."""
        monkeypatch.setenv("CITEWIKI_EMBEDDINGS", "openai:text-embedding-3-small")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{self.url}/v1")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_google = self.path.endswith(":batchEmbedContents")
        texts = (
            [part["content"]["parts"][0]["text"] for part in body["requests"]] if is_google else body["input"]
        )
        self.server.texts += texts
        self.server.paths.append(self.path)
        status = self.server.on_call(texts)
        if status or len(texts) > 100 or not all(texts):
            self._send(status or 400, {"error": {"message": "The call failed."}})
            return
        vectors = [vector_of(text, self.server.dimensions) for text in texts]
        if is_google:
            self._send(200, {"embeddings": [{"values": vector} for vector in vectors]})
        else:
            self._send(200, _openai_reply(body, vectors))

    def _send(self, status, reply):
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _openai_reply(body, vectors):
    items = []
    for index, vector in enumerate(vectors):
        if body.get("encoding_format") == "base64":
            vector = base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        items.append({"object": "embedding", "index": index, "embedding": vector})
    tokens = sum(len(text.split()) for text in body["input"])
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "data": items, "model": body["model"], "usage": usage}

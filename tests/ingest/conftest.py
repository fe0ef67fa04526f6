"""Web servers on loopback addresses, and builders of small input files."""

import io
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

import pytest
from reportlab.pdfgen.canvas import Canvas


class Site(ThreadingHTTPServer):
    """A web server on the loopback address."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.root = f"http://{host}:{self.server_port}"
        self.routes = {}
        self.requested_paths = []
        self.closing = threading.Event()

    def serve(self, path, body=b"", content_type="text/html", status=200, **headers):
        """Add a route and return its address. The body is text, bytes, or a function that yields chunks."""
        self.routes[path] = (status, {"Content-Type": content_type, **headers}, body)
        return self.root + path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        status, headers, body = self.server.routes.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in body() if callable(body) else [body]:
                self.wfile.write(chunk if isinstance(chunk, bytes) else chunk.encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_site(host):
    with Site(host) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def site(monkeypatch, own_home):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with running_site("127.0.0.1") as server:
        monkeypatch.setenv("CITEWIKI_ARXIV_MIRROR", server.root)
        yield server


@pytest.fixture
def second_site():
    """A server on another loopback address."""
    with running_site("127.0.0.2") as server:
        yield server


@pytest.fixture
def pdf():
    """A function that makes a PDF with one line of text on each page."""

    def make(*pages, **options):
        canvas = Canvas(io.BytesIO(), invariant=True, **options)
        for text in pages:
            canvas.drawString(72, 500, text)
            canvas.showPage()
        return canvas.getpdfdata()

    return make


@pytest.fixture
def photo():
    """A function that makes a PNG of noise, which differs by its seed."""
    from PIL import Image

    def make(seed=0):
        buffer = io.BytesIO()
        Image.frombytes("RGB", (40, 40), Random(seed).randbytes(4800)).save(buffer, "PNG")
        return buffer.getvalue()

    return make


@pytest.fixture(scope="module")
def without_ocr(tmp_path_factory):
    """The converting process finds no OCR package. It is slow to start, so a module's tests share it."""
    from citewiki.convert.isolation import stop_worker

    folder = tmp_path_factory.mktemp("without-ocr")
    (folder / "onnxruntime.py").write_text("raise ImportError")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        stop_worker()
        yield
        stop_worker()


@pytest.fixture
def conversions(monkeypatch):
    """The names of the files that are converted."""
    from citewiki import convert

    names = []
    real_convert = convert.convert

    def record_conversion(name, *arguments):
        names.append(name)
        return real_convert(name, *arguments)

    monkeypatch.setattr(convert, "convert", record_conversion)
    return names

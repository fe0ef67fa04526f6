"""Originals and images. Whatever could run a script gets an origin of its own, in which none runs."""

from fastapi.responses import FileResponse

from citewiki.interfaces.web.request_context import CurrentRequest, screen_router
from citewiki.operations.html.files import NotHereError, openable

router = screen_router()

_SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_PDF = "application/pdf"
_TYPES = {
    ".pdf": _PDF,
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "bmp")},
    **dict.fromkeys((".html", ".htm"), "text/html"),
    **dict.fromkeys((".txt", ".md", ".rst", ".csv", ".tsv", ".json", ".srt", ".vtt", ".py"), "text/plain"),
}
"""What a browser shows. Any other file is a download."""


@router.get("/files/{path:path}")
def original(visit: CurrentRequest, path: str) -> FileResponse:
    with visit.reading() as view:
        if (file := openable(visit.vault, view, path)) is None:
            raise NotHereError(path)
    kind = _TYPES.get(file.suffix.lower())
    return FileResponse(
        file,
        media_type=kind or "application/octet-stream",
        filename=file.name,
        content_disposition_type="inline" if kind else "attachment",
        # A browser's PDF viewer has its own origin, and does not start in a sandbox.
        headers={"Content-Security-Policy": "frame-ancestors 'none'" if kind == _PDF else _SANDBOX},
    )

"""Ids derive from content, so that two clones that see the same thing give it the same id."""

import base64
import hashlib


def derive_id(*parts: str, length: int = 10) -> str:
    """Lower-case letters and digits: safe as a file name, a block id and a footnote label."""
    digest = hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()
    # Five bytes make eight letters, and encoding is slow.
    return base64.b32encode(digest[: (length + 7) // 8 * 5]).decode().lower()[:length]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

"""Ids derive from content, so that two clones that see the same thing give it the same id."""

import base64
import hashlib


def derive_id(*parts: str, length: int = 10) -> str:
    """Hash the parts to lower-case letters and digits, which suit a file name, block id or footnote."""
    digest = hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()
    # Base 32 is slow, so only the needed bytes are encoded. Five bytes make eight characters.
    byte_count = (length + 7) // 8 * 5
    return base64.b32encode(digest[:byte_count]).decode().lower()[:length]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

"""The addresses by which a page names its style sheets, frames, images and notes."""

from urllib.parse import urljoin


def resolve_address(base: str, reference: str) -> str:
    """Give the address that a reference leads to. One that is malformed stays as it is."""
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return reference

"""Where a vault's files are found in a browser."""

from urllib.parse import quote, urlencode

import regex

from citewiki.store.withheld import is_withheld_copy


class Addresses:
    """Those of the server. The static site has its own."""

    def link(self, location: str) -> str:
        """`location` is a vault's path, with any anchor: `wiki/X.md#s-id`, or `text/x.md#^id (p. 3)`.

        The address is empty if there is no such file to open.
        """
        path, _, anchor = location.partition("#")
        fragment = f"b-{anchor[1:].partition(' ')[0].lower()}" if anchor.startswith("^") else anchor
        address = self.file(path) if path else ""
        return address + (fragment and f"#{quote(fragment, safe='=')}") if address or not path else ""

    def file(self, path: str) -> str:
        if is_withheld_copy(path):
            return ""
        if not is_markdown(path):
            return f"/files/{quote(path)}"
        folder = "" if path.startswith(("wiki/", "text/")) else "/pages"
        return f"{folder}/{quote(path.removesuffix('.md'))}"

    def named(self, name: str, anchor: str, seen_from: str) -> str:
        """A link by bare name. Finding it may walk the vault, so that waits for the click."""
        return f"/find?{urlencode({'name': name, 'from': seen_from})}" + self.link(f"#{anchor}")

    def asset(self, name: str) -> str:
        return f"/static/{name}"


def is_markdown(path: str) -> bool:
    """An original is a file to open as it is, whatever its format."""
    return path.endswith(".md") and not path.startswith("raw/")


def heading_anchor(heading: str) -> str:
    return "-".join(["h", *regex.findall(r"\w+", heading.casefold())])

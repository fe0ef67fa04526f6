"""Rendering pages as Markdown. A page is a pure function of a view of the ledger and the schema.

- `layouts/` has one layout for each type of page. `layouts/page_types.py` is the entry point.
- `page_layout.py` holds a page while it is laid out, as a list of fragments with stable keys.
- `pagination/` moves what does not fit a page into further pages, which are called its parts.
- `user_edits/` extracts what a person wrote in a page's file, and merges it into the next render.

The other modules are the building blocks that the layouts share. Nothing here touches a file:
`pipeline/render/` decides which pages to render, and writes them.
"""

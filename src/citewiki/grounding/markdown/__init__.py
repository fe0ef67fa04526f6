"""Cited Markdown, the form in which models and people write pages.

It is parsed with markdown-it, reduced to an allow-list of nodes, and rendered again. Whatever is
not on the list comes out as text.
"""

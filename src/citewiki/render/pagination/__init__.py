"""Pagination: moving what does not fit a page into further pages, which are called its parts.

The parts that are made here are lazy, and are cut so that a small change touches few of them. The end of
an ordinary long list goes into parts by `PageLayout.add_overflow`.
"""

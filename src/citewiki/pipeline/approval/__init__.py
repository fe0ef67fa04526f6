"""Holding back a commit that changes a page which needs approval."""

"""Bringing a vault of format 1 up to format 2, with no model.

Reading changes no file: `store/format1/` upgrades each record as it is decoded, and `pages` completes them
as the index is made. Before the first change, `commit` writes all of that to the vault.
"""

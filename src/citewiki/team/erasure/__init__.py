"""`remove --erase`: a removal that leaves no trace. `run.py` leads through these steps.

1. `find/` works out which sources are meant, which files hold them, and which words identify them.
2. `in_commit/` takes them out of the ledger, the pages and the log, all in one commit.
3. `after_commit/` cleans what no commit can reach: `.citewiki/` and git's history. It knows what to look for
   from the `ErasureScope` that the commit stored (`scope.py`), so it can resume after a crash.
4. `residue_scan.py` searches the vault, and reports what is left.
"""

"""Approval: a commit that changes a guarded page waits as a proposal, until a reviewer lets it through.

`hook.py` decides before each commit. `decide.py` has the reviewer's commands, which run the proposal's
operation again (`replay.py`).
"""

"""The commands with which a person corrects the wiki. Their decisions outlive later ingests.

`run.py` lists and commits the decisions about subjects, claims and sources. `conflicts.py`, `remove.py` and
`undo.py` make their own commits.
"""

"""The `write` step: pages are written as cited Markdown, and code checks and stores them.

A model's pages take this path:

1. `run.py` finds the pages to write, and `writer.py` writes them for one audience.
2. `input/` builds each task, which `task.py` declares.
3. `process_reply.py` turns the reply into `revisions/`, and `noticed_conflicts.py` records its conflicts.
4. The `check` step judges the passages, and `repair.py` asks once more for those that failed.
5. `store_pages.py` puts the accepted passages on their pages.

A draft that a person hands in takes the path in `authored/`, through the same revisions and the same check.
"""

"""`ingest`: from what the user names to committed sources. `run.py` leads through these stages.

1. `find/` lists the files, addresses and repositories to read.
2. `fetch/` gets those that are not plain files.
3. `convert/` turns their bytes into documents.
4. `protect/` takes out credentials, and carries restrictions over.
5. `classify/` matches each document with its source.
6. `commit_batch.py` hands a batch of documents to `citewiki.pipeline.run`.
"""

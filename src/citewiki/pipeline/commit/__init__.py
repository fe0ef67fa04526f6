"""The `commit` step: render the touched pages, write all files through the journal, and commit to git."""

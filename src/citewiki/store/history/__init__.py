"""What the vault remembers of its past: the audit chain, the log, page revisions, undo and spending."""

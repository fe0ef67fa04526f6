"""The `commit` step: the audit entry and the history are added, and all files go into the vault and git."""

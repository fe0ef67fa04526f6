"""The vault on disk: the ledger, its index, the lock, the journal and git. It knows no model."""

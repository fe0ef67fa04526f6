"""The vault on disk: the ledger, its index and views, the journal and git. It knows no model."""

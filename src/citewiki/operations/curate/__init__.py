"""A person's decisions. Each is kept in the ledger, and outlives later ingests."""

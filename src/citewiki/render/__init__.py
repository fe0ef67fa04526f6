"""Pages as a pure function of a view of the ledger and the schema. Nothing here touches a file."""

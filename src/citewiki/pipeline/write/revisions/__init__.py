"""A page between its draft and the ledger. The drafts of models and of people both take this form."""

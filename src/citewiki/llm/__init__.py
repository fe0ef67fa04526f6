"""Calling models: backends, retries, the reply cache, the budget and masking."""

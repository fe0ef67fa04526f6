"""The `read` step: a model picks a source's subjects and claims."""

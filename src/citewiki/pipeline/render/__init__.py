"""The `render` step: each file that a transaction changes is staged in the journal."""

"""The `file` step: sources enter the index, and their sentences are filed under the names that they hold."""

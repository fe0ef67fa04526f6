"""Finding and redacting credentials in text."""

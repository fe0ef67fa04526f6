"""What a `write` task is given: which pages, which claims, and which sentences of the sources."""

"""The `describe` step: a model that can see says what a source's images show."""

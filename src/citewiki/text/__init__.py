"""Pure functions over text: sentences, name keys, escaping."""

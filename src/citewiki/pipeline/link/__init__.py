"""The `link` step: decide which new names belong to subjects that the wiki already has."""

"""Records, errors, roles and worker processes. Nothing here knows of a vault or a model."""

"""Finding inputs: from the paths and addresses that the user named to a list of things to read."""

"""Making one wiki of two clones after `git pull`."""

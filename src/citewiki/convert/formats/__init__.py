"""One module for each format. `registry` finds them by their FORMAT."""

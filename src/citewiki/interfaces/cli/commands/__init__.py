"""One module for each command, named after it. A module registers its command when it is imported."""

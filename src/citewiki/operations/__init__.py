"""What a user can ask for, with a folder for each operation."""

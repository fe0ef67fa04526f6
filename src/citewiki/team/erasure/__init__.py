"""`remove --erase`: a removal that leaves no trace."""

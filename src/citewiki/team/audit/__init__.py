"""What an admin may ask of the whole vault: who did what, and what it holds about a person."""

"""The wiki's health (`lint`) and the vault's integrity (`verify`). Both look at every file."""

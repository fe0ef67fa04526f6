"""`review`: listing, approving and rejecting proposals."""

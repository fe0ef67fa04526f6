"""What answers a task: a provider over HTTP, a program of the user's, or the built-in rules."""

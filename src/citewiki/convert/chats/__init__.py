"""What chats, issue threads and mail share: turns, each with a speaker and a time."""

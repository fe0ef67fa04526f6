"""Reading a text for what the rules compare: its language, words, numbers and dates."""

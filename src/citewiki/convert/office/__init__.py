"""What the readers of text documents, slides and spreadsheets share."""

"""`correct`: a model changes a page as a person instructs, and later writers keep the change."""

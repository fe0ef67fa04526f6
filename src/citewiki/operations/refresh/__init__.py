"""`refresh`: bringing sources up to date with their origins, and pages with the model and the schema."""

"""The reader's server and the JSON API. They translate requests, results and errors, and no more."""

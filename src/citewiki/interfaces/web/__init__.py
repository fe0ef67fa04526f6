"""This package serves the web reader and the JSON API. It only translates requests, results and errors."""

"""Each module here is mounted by itself: its `router` of screens, and its `api` of JSON routes."""

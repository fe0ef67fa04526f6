"""Work on pages that no new source prompts: `refresh`, `compare` and `steer`."""

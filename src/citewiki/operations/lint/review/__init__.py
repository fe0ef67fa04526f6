"""The `review` step of `lint --deep`: a model names a page's gaps, and what to find out next."""

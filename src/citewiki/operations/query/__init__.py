"""Reading the wiki: search, answers, checks and listings. Nothing here changes a page."""

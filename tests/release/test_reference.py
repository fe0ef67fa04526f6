"""The generated reference says what the code offers."""

import reference


def test_the_reference_is_current():
    pages = reference.pages()
    stale = [file.name for file, text in pages.items() if file.read_text(encoding="utf-8") != text]
    assert stale == [], "Run `make reference`."

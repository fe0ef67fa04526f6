"""The number of a section or a clause keeps its place in the document's outline."""

import io

import docx
import pytest

from citewiki.convert import convert


@pytest.mark.parametrize(
    ("markdown", "title"),
    [
        ("# 3. Payment\n\n3.1 The tenant pays.", "lease"),
        ("# Article 3: Payment\n\nThe tenant pays.\n\n# Article 4: Notice\n\nA month.", "lease"),
        ("# 3. Payment\n\n## 3.1 Rent\n\nThe tenant pays.", "3. Payment"),
        ("# 12 ways to moor\n\nTie up.", "12 ways to moor"),
    ],
)
def test_a_numbered_section_is_no_title(markdown, title):
    assert convert("lease.md", markdown.encode())[0].metadata.title == title


def test_a_list_that_starts_deep_keeps_its_siblings(text):
    document = docx.Document()
    document.add_heading("Payment")
    for words, depth in [("Rent", 2), ("Fines", 2), ("First week", 3), ("August", 2)]:
        document.add_paragraph(words, f"List Bullet {depth}")
    document.save(saved := io.BytesIO())
    items = [line.rpartition(" ^")[0] for line in text("lease.docx", saved.getvalue()).splitlines()[-4:]]
    assert items == ["- Rent", "- Fines", "    - First week", "- August"]

"""A source's formula renders wherever it is quoted, and carries nothing that could act."""

from support import scripted
from support.markdown import shown, tokens

NOTE = r"""# Weir notes

The Marlock Weir passes $Q = 1.7 b h^{3/2}$ of water. The Marlock Weir costs $5 and $10.

$$\int_0^1 f[x](y) \, dx$$

The Marlock Weir has $\href{https://example.org}{x}$ and $\text{<script>run()</script> [[Evil]]}$ on it.

| Gate | Law |
|---|---|
| Upper | $\left\lvert x \right\rvert < 1$ |
"""


def token_contents(markdown, kind):
    return [token.content.strip() for token in tokens(markdown) if token.type == kind]


def test_formulas_are_latex_for_writers_and_render_for_readers(vault, tmp_path):
    lead = scripted.writing({"Marlock Weir": "The weir passes $$Q = 1.7 b h^{3/2}$$ of water. [@{passes}]"})
    tasks = scripted.ingest(vault, vault.source("weir.md", NOTE), write=lead)

    task_input = next(task["input"] for task in tasks if task["kind"] == "write")
    assert "passes $Q = 1.7 b h^{3/2}$ of water." in task_input["sources"][0]["text"]
    assert token_contents(vault.page("Marlock Weir"), "math_inline")[:2] == ["Q = 1.7 b h^{3/2}"] * 2

    assert "Q = 1.7 b h^{3/2}" in token_contents(vault.read("wiki/index.md"), "math_inline")

    text = vault.read("text/weir.md")
    assert token_contents(text, "math_block") == [r"\int_0^1 f[x] (y) \, dx"]
    assert r"\left\lvert x \right\rvert < 1" in token_contents(text, "math_inline")
    assert "costs $5 and $10." in shown(text)
    assert token_contents(text, "code_inline") == [r"\href{https://example.org}{x}"]
    assert "<script" not in text
    assert "[[Evil" not in text

    vault("export", "site", tmp_path / "site")
    page = (tmp_path / "site/text/weir.html").read_text(encoding="utf-8")
    assert "<msup><mi>h</mi>" in page
    assert "<script>run" not in page
    assert 'href="https://example.org' not in page

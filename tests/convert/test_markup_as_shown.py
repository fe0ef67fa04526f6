"""Markdown, reStructuredText and notebooks say what they show. All people and places here are fiction."""

import json

from citewiki.convert import convert


def read(name, content):
    (document,) = convert(name, content.encode())
    return document


def lines_of(document):
    lines = []
    for block in document.blocks:
        number = f"{block.number}. " if block.number else ""
        lines += block.sentences if block.kind == "table" else [number + " ".join(block.sentences)]
    return lines


def formulas_of(document):
    formulas = []
    for block in document.blocks:
        for sentence, spans in zip(block.sentences, block.code, strict=False):
            formulas += [sentence[span.start : span.end] for span in spans if span.kind == "formula"]
    return formulas


def test_formulas_are_kept_and_prices_are_none():
    note = r"""The energy is $E = \frac{1}{2} m_a v_b^2$ and \(k^2\) for $n$ carts \[1\].

It costs $5 or $6, US$7 or CA$ 8, $9-$10, and lies in $HOME/$USER.

$$
L = a
- b % a remark
=
c
$$

```math
x_1
```

| Law |
|---|
| $a*b*c$<br>holds |
"""
    assert formulas_of(read("a.md", note)) == [
        *(r"$E = \frac{1}{2} m_a v_b^2$", "$k^2$", "$n$", "$$L = a - b = c$$", "$$x_1$$", "$a*b*c$"),
    ]


def test_stars_tags_boxes_and_numbers_read_as_shown():
    note = """Order 2*3*4, 2**8**2, (1+2)*3*(4) and *5* or **6** nuts.

10<sup>6</sup> of H<sub>2</sub>O, <del>$4</del> `<b>` in a <div> tag<span hidden> unseen</span>.[^4]

- [ ] Paid
- [X] Moored

0. Zero
0. One

<!-- -->

7. Seven

<div style="display: none">

Unseen too.

</div>

<details><summary>More</summary>

<aside>
It is **deep**.
</aside>

</details>

<table><tr><td rowspan=2>South<td>1

<tr><td>2</table>

[^4]: A note.

[x]: https://example.org
"""
    document = read("a.md", note)
    assert lines_of(document) == [
        "Order 2*3*4, 2**8**2, (1+2)*3*(4) and 5 or 6 nuts.",
        "10⁶ of H₂O, ~~$4~~ <b> in a <div> tag.[4]",
        *("[ ] Paid", "[x] Moored", "0. Zero", "1. One", "7. Seven", "More", "It is deep."),
        *("South | 1", "South | 2", "[4] A note."),
    ]
    assert "Left out: hidden passages (2)." in document.warnings


def test_comments_are_left_out_except_in_code():
    note = """The fee is %%not 30 but %%40 euros<!-- or 50 -->.

%%
It closes in June.

```
Unseen code
```
%%

| Quay | Fee |
|---|---|
%% a row %%
| South | 4 |

Type `%% a %%` here. %% It opens

in May. %%

    %%time and %%bash

It is 100%% sure.
"""
    document = read("a.md", note)
    assert [line.strip() for line in lines_of(document)] == [
        *("The fee is 40 euros.", "Quay | Fee", "South | 4", "Type %% a %% here."),
        *("%%time and %%bash", "It is 100%% sure."),
    ]
    assert [block.place.line for block in document.blocks] == [1, 11, 16, 20, 22]
    assert document.warnings == ("Left out: comments, which a reader does not see (5).",)


def test_a_second_block_of_properties_is_read():
    note = (
        "---\npermalink: a\n---\n\n---\ntitle: Winch\ndate: 2021-04-05\nstatus: superseded\n---\n\nIt lifts."
    )
    document = read("a.md", note)
    metadata = document.metadata
    assert (metadata.title, metadata.date, metadata.standing) == ("Winch", "2021-04-05", "superseded")
    assert [block.place.line for block in document.blocks] == [2, 6, 7, 8, 11]


def test_restructured_text():
    text = r""".. role:: up(sup)

10\ :sup:`6` cells of H\ :sub:`2`\ O on 4 m\ :up:`2`, if :math:`\alpha < 1`.

.. An unseen remark.

.. math::
   :label: sum

   a &= 1 \\
   b &= 2

(c) Oars
(d) Sails

IV. Keel

+-------+---+
| Quay  | N |
+=======+===+
| South | 1 |
|       +---+
|       | 2 |
+-------+---+
"""
    document = read("a.rst", text)
    assert lines_of(document) == [
        r"10⁶ cells of H₂O on 4 m², if $\alpha < 1$.",
        r"$$\begin{aligned}a &= 1 \\ b &= 2 \end{aligned}$$",
        *("(c) Oars", "(d) Sails", "IV. Keel", "Quay | N", "South | 1", "South | 2"),
    ]
    assert len(formulas_of(document)) == 2
    assert document.warnings == ("Left out: comments, which a reader does not see (1).",)


def test_a_notebook_shows_the_richest_form_of_each_output():
    forms = [
        {"text/latex": ["$\\displaystyle 2^{8}$"], "text/plain": " 8\n2"},
        {"text/html": "<table><tr><th>Quay<th>m<sup>2</sup><tr><td>South<td>4</table>", "text/plain": "<T>"},
        {"text/html": "<div id=a></div><script>draw()</script>", "text/plain": "<Chart>"},
    ]
    cells = [
        {"cell_type": "markdown", "source": "Use %%time or %%bash for $x_1$.<!-- unseen -->"},
        {"cell_type": "code", "source": "show()", "outputs": [{"data": data} for data in forms]},
    ]
    document = read("a.ipynb", json.dumps({"cells": cells}))
    assert lines_of(document) == [
        *("Use %%time or %%bash for $x_1$.", "show()", r"$\displaystyle 2^{8}$", "Quay | m²", "South | 4"),
        "[figure not converted]",
    ]
    assert len(formulas_of(document)) == len(document.warnings) == 2

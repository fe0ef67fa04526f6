"""Formulas, list labels, note marks and struck text keep their meaning when text is cut and shown."""

from citewiki.convert import convert
from citewiki.convert.blocks import finished
from citewiki.convert.inline.styled_text import ParagraphBuilder


def sentences_of(markdown):
    (document,) = convert("note.txt", markdown.encode())
    sentences = []
    for block in document.blocks:
        sentences.extend(block.sentences)
    return sentences


def test_labels_marks_and_boxes_stay_with_their_sentences():
    text = (
        "IV. The buyer pays.\n\nIt opened in 2019.⁴ It was shut.[5] Then it burnt.\n\n"
        "~~The fee is five. It is due soon. Pay it.~~ The fee is six.\n\n☐ It is dry. It floats."
    )
    assert sentences_of(text) == [
        "IV. The buyer pays.",
        "It opened in 2019.⁴",
        "It was shut.[5]",
        "Then it burnt.",
        "~~The fee is five.~~",
        "~~It is due soon.~~",
        "~~Pay it.~~",
        "The fee is six.",
        "☐ It is dry. It floats.",
    ]


def test_a_formula_is_never_cut():
    long_formula = "n! . A + " * 200 + "b"
    paragraph = ParagraphBuilder()
    paragraph.add_text("The sum is ")
    paragraph.add_formula(long_formula)
    paragraph.add_text(". It costs $5 and $10.")

    (block,) = finished(paragraph.to_block(), "en")

    formulas = []
    for sentence, spans in zip(block.sentences, block.code, strict=True):
        for start, end, _ in spans:
            formulas.append(sentence[start:end])
    assert formulas == [f"${long_formula}$"]
    assert block.sentences[-1] == "It costs $5 and $10."

"""Replaces content controls, the form fields of today's Word, by the values that they hold."""

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.omissions import Omissions
from citewiki.convert.word.markup import is_on, value


def stored_prompts(glossary: Element) -> dict[str, str]:
    """Give the text of each prompt, such as "Click here to enter a date", by its name."""
    return {value(part, "docPartPr/name"): _letters(part) for part in glossary.iter("docPart")}


def resolve_content_controls(root: Element, prompts: dict[str, str], omissions: Omissions) -> None:
    """Replace each content control by its value. A check box becomes a `tickBox`."""
    for control in reversed(list(root.iter("sdt"))):
        check_box = control.find("sdtPr/checkbox")
        if check_box is not None:
            _set_tick_box(control, is_ticked=is_on(check_box, "checked"))
        elif _shows_prompt(control, prompts):
            omissions.add("prompts in empty form fields")
            etree.strip_elements(control, "r", "oMath")
    etree.strip_elements(root, "sdtPr", "sdtEndPr", "customXmlPr", "smartTagPr")
    etree.strip_tags(root, "sdt", "sdtContent", "customXml", "smartTag")


def _set_tick_box(control: Element, *, is_ticked: bool) -> None:
    glyph = next(control.iter("t", "sym"), None)
    if glyph is None:
        paragraph = next(control.iter("p"), control)
        glyph = etree.SubElement(etree.SubElement(paragraph, "r"), "t")
    # A check box holds one glyph, but a program that fills in forms can have put a label behind it.
    label = etree.Element("t")
    label.text = (glyph.text or "")[1:]
    glyph.addnext(label)
    glyph.tag = "tickBox"
    glyph.set("val", "1" if is_ticked else "0")


def _shows_prompt(control: Element, prompts: dict[str, str]) -> bool:
    """A program that fills in a form can leave the flag on. Its text is then neither the prompt nor grey."""
    if not is_on(control, "sdtPr/showingPlcHdr"):
        return False
    prompt = prompts.get(value(control, "sdtPr/placeholder/docPart"))
    has_character_style = control.find("sdtContent//r/rPr/rStyle") is not None
    return prompt is None or has_character_style or prompt == _letters(control)


def _letters(element: Element) -> str:
    return "".join("".join(text.text or "" for text in element.iter("t")).split())

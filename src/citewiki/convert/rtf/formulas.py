"""Translates RTF's formulas, which are OMML with a control word for each element."""

from lxml import etree

from citewiki.convert.office.drawing_text import Element
from citewiki.convert.rtf.elements import add_element
from citewiki.convert.rtf.fonts import Fonts
from citewiki.convert.rtf.groups import Control, Group, joined_items

_ELEMENTS = (
    "oMath oMathPara acc bar borderBox box d eqArr f func groupChr limLow limUpp m nary phant rad sPre sSub "
    "sSubSup sSup deg den e fName lim mr num sub sup"
)
_TAGS = {f"m{tag}": tag for tag in _ELEMENTS.split()}
_PICTURES = ("mmathPict", "nonshppict", "pict")
_RUN_SETTINGS = {
    "msty": ("p", "b", "i", "bi"),
    "mscr": ("roman", "script", "fraktur", "double-struck", "sans-serif", "monospace"),
}


def formula_elements(group: Group, fonts: Fonts) -> list[Element]:
    """Give no elements if the file stores only a picture of the formula."""
    container = etree.Element("formulas")
    _add_content(container, group, {}, fonts)
    if container.find(".//oMath") is None and not "".join(container.itertext()).strip():
        return []
    if container.find("oMath") is None and container.find("oMathPara") is None:
        container.tag = "oMath"
        return [container]
    return list(container)


def _add_content(parent: Element, group: Group, inherited: dict[str, int], fonts: Fonts) -> None:
    settings = dict(inherited)
    for item in joined_items(group):
        if isinstance(item, Group):
            _add_group(parent, item, settings, fonts)
        elif not isinstance(item, Control):
            _add_run(parent, fonts.decode(item, settings.get("f")), settings)
        elif item.name == "plain":
            settings = {}
        elif item.name in ("f", "v", "deleted", "strike", "mnor", *_RUN_SETTINGS):
            settings[item.name] = 1 if item.number is None else item.number


def _add_group(parent: Element, group: Group, settings: dict[str, int], fonts: Fonts) -> None:
    name = group.destination
    if name in _TAGS:
        _add_content(add_element(parent, _TAGS[name]), group, settings, fonts)
    elif name.endswith("Pr"):
        properties = add_element(parent, name.removeprefix("m"))
        for setting in group.groups():
            if setting.destination.startswith("m") and len(setting.destination) > 1:
                add_element(properties, setting.destination[1:], fonts.plain_text(setting) or None)
    elif name not in _PICTURES and not group.is_optional:
        _add_content(parent, group, settings, fonts)


def _add_run(parent: Element, text: str, settings: dict[str, int]) -> None:
    if settings.get("deleted") or settings.get("v"):
        return
    run = add_element(parent, "r")
    add_element(run, "rPr/nor", settings.get("mnor", 0))
    add_element(run, "rPr/strike", settings.get("strike", 0))
    for name, values in _RUN_SETTINGS.items():
        if settings.get(name, -1) in range(len(values)):
            add_element(run, f"rPr/{name[1:]}", values[settings[name]])
    add_element(run, "t").text = text

"""Reads the paragraphs of a text body on a PowerPoint slide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewiki.convert.formulas.omml import omml_to_latex
from citewiki.convert.inline.styled_text import ParagraphBuilder
from citewiki.convert.inline.symbol_fonts import decode_symbols
from citewiki.convert.office.drawing_text import Element, add_run
from citewiki.convert.office.labelled_blocks import bullet_label
from citewiki.convert.office.package_parts import Part, local_name
from citewiki.convert.omissions import Omissions
from citewiki.convert.slides.auto_numbers import AutoNumber, ListCounter, Marker
from citewiki.core.records.documents import Block

_DEEPEST_LEVEL = 9
_READABLE_CHOICES = ("{*}oMath", "{*}chart")


def chosen_children(parent: Element) -> Iterator[Element]:
    """The children, with one branch in the place of each `AlternateContent`.

    The fallback of a formula or of a new kind of chart is only a picture or a notice. Any other is complete.
    """
    for child in parent:
        if local_name(child) != "AlternateContent":
            yield child
            continue
        choice = child.find("{*}Choice")
        branch = child.find("{*}Fallback")
        is_readable = choice is not None and next(choice.iter(*_READABLE_CHOICES), None) is not None
        if is_readable or branch is None or len(branch) == 0:
            branch = choice
        if branch is not None:
            yield from chosen_children(branch)


@dataclass(frozen=True, slots=True)
class TextReader:
    part: Part
    slide_number: str
    """What a slide number field shows."""
    omissions: Omissions

    def blocks(self, body: Element | None, inherited_styles: Sequence[Element] = ()) -> list[Block]:
        """`inherited_styles` are the list styles of the layout and the master, the nearest first."""
        if body is None or _holds_only_slide_number(body):
            return []
        list_styles = [*body.findall("{*}lstStyle"), *inherited_styles]
        counter = ListCounter()
        blocks = []
        for paragraph in body.iterfind("{*}p"):
            properties = paragraph.findall("{*}pPr")
            level = int(properties[0].get("lvl", 0)) + 1 if properties else 1
            level = min(max(level, 1), _DEEPEST_LEVEL)
            inherited = [style.find(f"{{*}}lvl{level}pPr") for style in list_styles]
            properties += [element for element in inherited if element is not None]
            builder = self._paragraph(paragraph, properties)
            if builder.text().strip():
                blocks.append(counter.marked(builder.to_block(), _marker(properties, body), level))
        return blocks

    def _paragraph(self, paragraph: Element, properties: Sequence[Element]) -> ParagraphBuilder:
        defaults = []
        for element in properties:
            defaults += element.findall("{*}defRPr")
        builder = ParagraphBuilder()
        for child in chosen_children(paragraph):
            name = local_name(child)
            if name in ("r", "fld"):
                self._add_run(builder, child, defaults)
            elif name == "br":
                builder.add_text("\n")
            elif name in ("m", "oMath", "oMathPara"):
                for formula in child if name == "m" else [child]:
                    is_display = local_name(formula) == "oMathPara"
                    builder.add_formula(omml_to_latex(formula), is_display=is_display)
        return builder

    def _add_run(self, builder: ParagraphBuilder, run: Element, defaults: Sequence[Element]) -> None:
        text = self.slide_number if run.get("type") == "slidenum" else run.findtext("{*}t", "")
        properties = run.findall("{*}rPr")
        if properties and _is_transparent(properties[0]):
            self.omissions.add("passages of hidden text", bool(text.strip()))
            builder.add_text(" ")
            return
        add_run(builder, text, [*properties, *defaults])
        link = self.part.related(run.find("{*}rPr/{*}hlinkClick"))
        if link.is_external:
            builder.links.append(link.target)


def _holds_only_slide_number(body: Element) -> bool:
    """The place of each block gives that number."""
    runs = [text.getparent() for text in body.iter("{*}t") if (text.text or "").strip()]
    return all(run.get("type") == "slidenum" for run in runs)


def _is_transparent(run_properties: Element) -> bool:
    alpha = run_properties.find("{*}solidFill/*/{*}alpha")
    is_clear = alpha is not None and alpha.get("val") in ("0", "0%")
    has_outline = run_properties.find("{*}ln/{*}solidFill") is not None
    return (is_clear or run_properties.find("{*}noFill") is not None) and not has_outline


def _marker(properties: Sequence[Element], body: Element) -> Marker:
    bullet = _nearest(properties, "buNone", "buAutoNum", "buChar", "buBlip")
    if bullet is None or local_name(bullet) == "buNone":
        return None
    if local_name(bullet) == "buAutoNum":
        return AutoNumber(bullet.get("type", "arabicPeriod"), int(bullet.get("startAt", 1)))
    if body not in bullet.iterancestors():
        # The template's own bullet is an ornament, even if it looks like a box or a tick.
        return ""
    font = _nearest(properties, "buFont", "buFontTx")
    font_name = "" if font is None else font.get("typeface", "")
    return bullet_label(decode_symbols(bullet.get("char", "")[:1], font_name))


def _nearest(properties: Sequence[Element], *names: str) -> Element | None:
    for element in properties:
        for child in element:
            if local_name(child) in names:
                return child
    return None

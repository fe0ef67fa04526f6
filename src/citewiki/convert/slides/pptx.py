"""Reads a PowerPoint package (pptx, pptm or ppsx), slide by slide."""

from citewiki.convert.office.conversion import Conversion
from citewiki.convert.office.drawing_text import Element, is_true
from citewiki.convert.office.package_parts import PackageParts, Part, local_name
from citewiki.convert.office.page_numbers import PAGE_NUMBER
from citewiki.convert.slides.deck import Deck
from citewiki.convert.slides.pptx_shapes import EMU_TO_POINTS, ShapeReader
from citewiki.convert.slides.pptx_templates import Template, placeholder_type
from citewiki.convert.slides.pptx_text import chosen_children
from citewiki.convert.slides.shapes import Box, Shape, Slide, as_template_text
from citewiki.core.records.documents import Block


def read_pptx(package: PackageParts, conversion: Conversion) -> list[Block]:
    name = Part(package, "").target_of_kind("officeDocument") or "ppt/presentation.xml"
    presentation = Part(package, name)
    if presentation.root is None or local_name(presentation.root) != "presentation":
        raise ValueError("it holds no presentation")
    reader = _SlideReader(package, conversion, int(presentation.root.get("firstSlideNum", 1)))
    deck = Deck(_slide_box(presentation.root), conversion)
    for number, reference in enumerate(presentation.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = Part(package, presentation.related(reference).target)
        if part.root is None:
            conversion.omissions.add("slides that are missing from the file")
        elif not is_true(part.root.get("show", "1")):
            conversion.omissions.add("hidden slides")
        else:
            deck.add(reader.slide(part, number))
    return deck.blocks


class _SlideReader:
    def __init__(self, package: PackageParts, conversion: Conversion, first_number: int) -> None:
        self._package = package
        self._conversion = conversion
        self._first_number = first_number
        self._masters: dict[str, Template] = {}
        self._layouts: dict[str, Template] = {}
        self._templates_given: set[Template] = set()

    def slide(self, part: Part, number: int) -> Slide:
        shown_number = str(self._first_number + number - 1)
        layout = self._layout(part.target_of_kind("slideLayout"))
        reader = ShapeReader(self._package, part, self._conversion, slide_number=shown_number, layout=layout)
        shapes = reader.shapes(_shape_elements(part))
        if _shows_template(part):
            shapes += self._template_text(layout)
            if layout.master and _shows_template(layout.part):
                shapes += self._template_text(layout.master)
        comments = self._package.xml(part.target_of_kind("comments"))
        if comments is not None:
            self._conversion.omissions.add("comments", len(list(comments.iter("{*}cm", "{*}reply"))))
        return Slide(number, shapes, self._notes(part, shown_number))

    def _layout(self, name: str) -> Template:
        if name not in self._layouts:
            part = Part(self._package, name)
            master_name = part.target_of_kind("slideMaster")
            if master_name not in self._masters:
                self._masters[master_name] = Template(Part(self._package, master_name))
            self._layouts[name] = Template(part, self._masters[master_name])
        return self._layouts[name]

    def _template_text(self, template: Template) -> list[Shape]:
        """A template's placeholders hold prompts, which no slide shows."""
        if template in self._templates_given:
            return []
        self._templates_given.add(template)
        # The template's pictures are neither kept nor reported.
        reader = ShapeReader(self._package, template.part, Conversion(), slide_number=PAGE_NUMBER)
        elements = [element for element in _shape_elements(template.part) if not placeholder_type(element)]
        return as_template_text(reader.shapes(elements))

    def _notes(self, slide: Part, shown_number: str) -> list[Shape]:
        name = slide.target_of_kind("notesSlide")
        if not name:
            return []
        part = Part(self._package, name)
        reader = ShapeReader(self._package, part, self._conversion, slide_number=shown_number)
        return [shape for shape in reader.shapes(_shape_elements(part)) if shape.role == "body"]


def _shape_elements(part: Part) -> list[Element]:
    tree = None if part.root is None else part.root.find("{*}cSld/{*}spTree")
    return [] if tree is None else list(chosen_children(tree))


def _shows_template(part: Part) -> bool:
    return part.root is not None and is_true(part.root.get("showMasterSp", "1"))


def _slide_box(presentation: Element) -> Box | None:
    size = presentation.find("{*}sldSz")
    if size is None:
        return None
    return EMU_TO_POINTS.apply(Box(0, 0, float(size.get("cx")), float(size.get("cy"))))

"""`plan`: the outline of a large page, and which new claims go into which section."""

from dataclasses import dataclass, replace

from citewiki.compile.change import Change
from citewiki.compile.commission import Commission, ask_with_more
from citewiki.compile.material import Material, given
from citewiki.compile.orders import Order
from citewiki.compile.vetting import label_objection
from citewiki.pages.weighing import in_turns
from citewiki.records.pages import ACROSS, DETAILS, FIELDS, LEAD, QUESTIONS, Page, Section
from citewiki.records.replies import PlannedSection, PlanReply
from citewiki.records.sources import Quote
from citewiki.records.tasks import Json, Task
from citewiki.schema.instructions import instructions
from citewiki.text.sentences import one_line, shorten

CLOSING = (LEAD, FIELDS, ACROSS, QUESTIONS)
"""The sections that are written last, from all the others."""
_SMALL_PAGE = 64
_OLD_SAMPLE, _SECTION_CLAIMS, _SYNTHESIS_CLAIMS = 120, 40, 100
_QUOTE_LENGTH, _WRITTEN_CHARACTERS = 160, 6_000
_LONGEST_QUOTE, _SYNTHESIS_SAMPLE = 450, 20


@dataclass(frozen=True)
class Plan:
    order: Order
    """Its page has the planned outline."""
    reply: PlanReply
    sections: dict[str, PlannedSection]
    quotes: dict[str, Quote]

    def section_commissions(self) -> list[Commission]:
        """Only the sections that gain claims are written."""
        commissions = []
        about: Json = {"thesis": self.reply.thesis, "sections": [], "fields": [], "tags": []}
        for name, planned in self.sections.items():
            quotes = [self.quotes[claim] for claim in dict.fromkeys(planned.claims) if claim in self.quotes]
            old = [section for section in self.order.page.sections if section.name == name]
            about |= {
                "section": name,
                "brief": planned.brief,
                "outline": [own for own in self.sections if own != name],
            }
            for start in range(0, len(quotes), _SECTION_CLAIMS):
                share = quotes[start : start + _SECTION_CLAIMS]
                commissions.append(self.order.commission(("layout", "section"), share, old, **about))
        return commissions

    def synthesis(self, page: Page) -> Commission:
        """`page` has its sections by topic written."""
        ideas = [
            {"idea": own.idea, "claims": [c for c in own.claims if c in self.quotes]}
            for own in self.reply.insights
        ]
        chosen = [self.quotes[claim] for idea in ideas for claim in idea["claims"]]
        cited = {quote.id: quote for quote in page.quotes}
        topics = [section for section in page.sections if section.name not in CLOSING]
        by_section = {own.name: [cited[s.cites[0]] for s in own.statements] for own in topics}
        sample = [*self.order.new[:4], *in_turns(by_section)]
        quotes = list({quote.id: quote for quote in (*chosen, *sample)}.values())
        limit = min(len({quote.id for quote in chosen}) + _SYNTHESIS_SAMPLE, _SYNTHESIS_CLAIMS)
        order = replace(
            self.order, page=page, saw=self.order.saw.union(*(own.saw for own in page.statements))
        )
        closing = (section for section in page.sections if section.name in CLOSING)
        prompts = ("layout", "lead", "insight", "synthesis")
        return order.commission(
            prompts,
            quotes[:limit],
            closing,
            thesis=self.reply.thesis,
            written=_written(topics),
            ideas=ideas,
            sections=[],
            tags=[],
        )


def needs_plan(order: Order) -> bool:
    return bool(order.page.keys) and len(order.new) + len(order.old) > _SMALL_PAGE


def plan_page(change: Change, order: Order) -> Plan:
    page = order.page
    old = order.old[:_OLD_SAMPLE]
    # A first batch is only sorted. Later, old and new claims are read against each other.
    cut_to = _LONGEST_QUOTE if old else _QUOTE_LENGTH

    def make_task(material: Material) -> Task[PlanReply]:
        closing = [own.text for own in page.statements if own.kind in ("inference", "question")]
        outline = _written([section for section in page.sections if section.name not in CLOSING])
        task_input = (
            {"page": given(order.about)}
            | given({"outline": outline, "inferences_and_questions": closing})
            | material.as_input(new=(quote.id for quote in order.new) if old else (), cut_to=cut_to)
        )
        saw = tuple(sorted(material.saw | order.saw))
        return Task("plan", instructions("plan", order.schema), task_input, PlanReply, saw)

    quotes = [*old, *order.new]
    answer, task, material = ask_with_more(change.desk, change.view, quotes, make_task)
    sections = _sections(change, order, answer.content, material)
    order = replace(
        order,
        page=replace(page, sections=_outlined(page, sections, answer.content.cut)),
        saw=frozenset(task.saw),
    )
    return Plan(order, answer.content, sections, material.quotes)


def _sections(
    change: Change, order: Order, reply: PlanReply, material: Material
) -> dict[str, PlannedSection]:
    """Without a plan that places a claim, and under a heading that invents something, claims are Details."""
    allowed = {*(section.name for section in order.page.sections), *order.about["sections"]} - {*CLOSING}
    quotes = (*material.quotes.values(), *order.page.quotes)
    sections: dict[str, PlannedSection] = {}
    for planned in reply.sections:
        name = shorten(one_line(planned.heading), 100)
        is_invented = label_objection(change.view, name, quotes, (order.page.title, *order.page.aliases))
        if name not in allowed and (not name or name.casefold() in CLOSING or is_invented):
            name = DETAILS
        own = sections.setdefault(name, PlannedSection(heading=name, brief=planned.brief))
        own.claims += planned.claims
        own.was += planned.was
    if not any(claim in material.quotes for own in sections.values() for claim in own.claims):
        sections[DETAILS] = PlannedSection(heading=DETAILS, claims=[quote.id for quote in order.new])
    return sections


def _outlined(page: Page, planned: dict[str, PlannedSection], cut: list[str]) -> tuple[Section, ...]:
    """The page's statements under the new headings. A section that the plan forgot stays."""
    moves = {old: name for name, own in planned.items() for old in own.was if old not in (*planned, *CLOSING)}
    gone = {*planned, *moves, *cut} - {*CLOSING}
    names = [*planned, *(section.name for section in page.sections if section.name not in gone)]
    return tuple(
        Section(
            name,
            tuple(
                s for own in page.sections if moves.get(own.name, own.name) == name for s in own.statements
            ),
        )
        for name in names
    )


def _written(sections: list[Section]) -> dict[str, str]:
    """Each section's text, within a bound for the whole page."""
    room = _WRITTEN_CHARACTERS // max(len(sections), 1)
    return {
        section.name: shorten(
            " ".join(f"{s.group}, {s.column}: {s.text};" if s.column else s.text for s in section.statements),
            room,
        )
        for section in sections
    }

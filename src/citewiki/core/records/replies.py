"""The reply to each kind of task. The prompts in `schema/prompts/` explain the fields to the model."""

from pydantic import BaseModel, Field

from citewiki.core.records.sources import Mark
from citewiki.core.records.tasks import Json, ResponseSchema


class NamedSubject(BaseModel):
    name: str = Field(min_length=1)
    type: str = "concept"
    main: bool = True
    aliases: list[str] = []
    broader: str = ""


class PickedClaim(BaseModel):
    sentences: list[int]
    about: list[str]
    mark: Mark | None = None


class ReadReply(ResponseSchema):
    """Input: {"source": {"title", …}, "sentences": [{"n", "text", "heading"?, "kind"?}]}.

    `heading` is on the first sentence under each heading, and `kind` on all but a paragraph's.
    """

    divisible = "sentences"

    subjects: list[NamedSubject]
    claims: list[PickedClaim]
    kind: str = ""

    def flaws(self, task_input: Json) -> list[str]:
        offered = {sentence["n"] for sentence in task_input["sentences"]}
        return [
            f"claims[{index}].sentences: there is no sentence {number}; "
            f"use numbers from {min(offered)} to {max(offered)}"
            for index, claim in enumerate(self.claims)
            for number in claim.sentences
            if number not in offered
        ]

    def with_families(self) -> "ReadReply":
        """With each claim also about the broader subjects of those that it is about."""
        members = [subject for subject in self.subjects if subject.broader.strip()]
        broader = {subject.name.casefold(): subject.broader for subject in members}
        families = [NamedSubject(name=own.broader, type=own.type, main=own.main) for own in members]
        claims = [
            claim.model_copy(
                update={
                    "about": [
                        *claim.about,
                        *filter(None, (broader.get(name.casefold()) for name in claim.about)),
                    ]
                }
            )
            for claim in self.claims
        ]
        return self.model_copy(update={"subjects": [*self.subjects, *families], "claims": claims})

    def usable(self, task_input: Json) -> bool:
        offered = {sentence["n"] for sentence in task_input["sentences"]}
        return not self.claims or any(offered.issuperset(claim.sentences) for claim in self.claims)


class SameSubject(BaseModel):
    name: str
    subject: str


class LinkReply(ResponseSchema):
    """Input: {"subjects", "names": [{"name", "quote", "candidates": [{"subject", "quote"}]}]}."""

    divisible = "names"

    same: list[SameSubject] = []

"""The reply to `suggest`."""

from typing import Literal

from pydantic import BaseModel

from citewiki.core.records.tasks import ResponseSchema


class SchemaEdit(BaseModel):
    section: Literal["Purpose", "Page types", "Source kinds", "Language", "Naming", "Style", "Tags"]
    subsection: str = ""
    text: str
    append: bool = False
    why: str = ""


class SuggestReply(ResponseSchema):
    """Input: {"schema", "has", "languages", "main_subjects", "pages": [{"title", "type", …}]}."""

    divisible = "pages"

    edits: list[SchemaEdit] = []

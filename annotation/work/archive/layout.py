"""What an archive holds. docs/files.md describes it."""

from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from annotation.formats.cells import as_name
from annotation.models import Member
from annotation.questions.definition import Definition

MANIFEST, ITEMS = "goldpanel.json", "items.jsonl"
FORMAT = 1

Name = Annotated[str, AfterValidator(lambda name: as_name(name, _("name")))]
Moment = Annotated[float, Field(ge=0, le=1e11)] | None


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class ArchivedMember(Shape):
    name: Name
    role: Member.Role
    source: Member.Source
    removed: bool
    answered_at: Moment


class Manifest(Shape):
    format: Literal[1]
    slug: str
    salt: str = Field(pattern="^[0-9a-f]{16}$")
    definition: Definition
    field_names: list[str]
    items: int
    members: list[ArchivedMember]


class ArchivedRevision(Shape):
    answers: dict[str, Any]
    submitted_at: Moment


class ArchivedAssignment(Shape):
    member: str
    status: Literal["submitted", "surplus", "skipped"]
    answers: dict[str, Any] | None
    order: list[str] | None
    held_at: Moment
    submitted_at: Moment
    seconds: float | None
    revisions: list[ArchivedRevision]


class ArchivedItem(Shape):
    id: Name
    fields: dict[str, Any]
    outputs: dict[str, str] | None
    withdrawn: bool
    assignments: list[ArchivedAssignment]

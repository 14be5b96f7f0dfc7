"""What every question type provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

if TYPE_CHECKING:
    import pandas as pd

    from annotation.stats.estimate import Estimate

Texts = Mapping[str, Any]
"""The item's fields, and under `output` the output that a per-output question is about."""


SPAN_STYLES = ("offsets", "words", "positions", "bio")


def one_or_many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Keys = Annotated[list[str], BeforeValidator(one_or_many), Field(max_length=1000)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


@dataclass(frozen=True)
class Breakdown:
    """A small table that stands beside the measures."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""


@dataclass(frozen=True)
class Findings:
    measures: "dict[str, Estimate]"
    headline: Sequence[str]
    """The measures to read first, the foremost first."""
    distribution_title: str
    distribution: Sequence[tuple[str, int]]
    breakdowns: dict[str, Breakdown] = field(default_factory=dict)
    notes: Sequence[str] = ()


class Question(Settings, ABC):
    name: str = Field(pattern=r"^\w[\w-]{0,49}$")
    type: str
    prompt: str = ""
    help: str = ""
    per: Literal["item", "output"] = "item"
    required: bool = True
    when: dict[str, Keys] = Field(default={}, max_length=1)
    """Asked only when the named earlier question has one of these answers."""

    changeable: ClassVar[frozenset[str]] = frozenset({"prompt", "help"})
    """Settings that can change without changing what an answer means."""
    can_tie: ClassVar[bool] = True
    marks_text: ClassVar[bool] = False
    """Whether SPAN_STYLES make a difference to it."""
    gold_suffixes: ClassVar[tuple[str, ...]]
    """The gold columns beside the value, as `NAME_SUFFIX`."""

    @abstractmethod
    def clean(self, value: Any, texts: Texts) -> Any:
        """The value as it is stored. Raises InputError, naming what would be valid."""

    @abstractmethod
    def from_cell(self, cell: Any, texts: Texts) -> Any:
        """The value that a file's cell spells, ready for `clean`."""

    @abstractmethod
    def gold(self, values: Sequence[Any], texts: Texts) -> tuple[Any, ...]:
        """The aggregate of one or more values, then an entry for each of `gold_suffixes`."""

    @abstractmethod
    def findings(self, answers: "pd.DataFrame") -> Findings:
        """From a row per answer with the columns item, unit (both numbers), system, annotator, value and texts."""

    @abstractmethod
    def gold_in_words(self, cells: tuple[Any, ...]) -> str:
        """What `gold` returned, for a person to read."""

    def exported(self, value: Any, texts: Texts, spans: str) -> Any:
        """The value as an export writes it; `spans` is one of SPAN_STYLES."""
        return value

    def nothing(self) -> Any:
        """The value of a question that was seen and left blank, or that gold makes moot."""
        return None

    def meaning(self) -> Any:
        return self.model_dump(exclude=set(self.changeable))

    def needs_shown(self) -> Sequence[str]:
        """The fields that the annotator must see to answer."""
        return ()

    def labels(self) -> dict[str, str]:
        """For a type that others can depend on: each key that `when` may name, with its shown label."""
        return {}

    def key_of(self, value: Any) -> str:
        """What `when` compares a value by."""
        return str(value)

    def gold_keys(self, values: Sequence[Any]) -> set[str]:
        """The keys that gold could have: several where it is tied."""
        return set()

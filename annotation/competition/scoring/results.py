"""What scoring gives: plain values that `dataclasses.asdict` makes into JSON. What is undefined is None."""

from dataclasses import dataclass
from typing import Any, Literal

RowKind = Literal["run", "panel", "individual"]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    higher_is_better: bool


@dataclass(frozen=True)
class LabelScore:
    label: str
    precision: float | None
    recall: float | None
    f1: float | None
    support: int


@dataclass(frozen=True)
class Confusion:
    labels: list[str]
    counts: list[list[float]]
    """A row for each true label and a column for each predicted one. Only panels have fractions."""


@dataclass(frozen=True)
class TargetScores:
    items: int
    labels: list[LabelScore]
    confusion: Confusion | None


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, float | None]
    columns: list[Metric]
    ranked_by: str
    higher_is_better: bool
    items: int
    targets: dict[str, TargetScores]


@dataclass(frozen=True)
class Row:
    run: Any
    """The run's key as it was given, or the panel's name."""
    kind: RowKind
    late: bool
    rank: int | None
    value: float | None
    ci95: tuple[float, float] | None
    is_best: bool
    p_value: float | None
    """Against the best, with Holm's correction."""
    tied_with_best: bool
    """It is the best, or cannot be told apart from it."""
    scores: Scores


@dataclass(frozen=True)
class BestLabel:
    label: str
    f1: float
    run: Any
    support: int


@dataclass(frozen=True)
class Board:
    rows: list[Row]
    columns: list[Metric]
    ranked_by: str
    higher_is_better: bool
    items: int
    best_by_label: dict[str, list[BestLabel]]
    """For each target, among the runs that are not late."""

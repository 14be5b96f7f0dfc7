"""What fitted models say of each item, in a form that can be stored and looked up."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from annotation.questions.base import Outcome
from annotation.questions.gold import Verdicts

if TYPE_CHECKING:
    from annotation.reports.answer_table import AnswerTable

ROW = np.dtype([("position", "i4"), ("question", "i2"), ("system", "i4"), ("label", "i2"), ("confidence", "f8")])


@dataclass(frozen=True)
class Fitted:
    questions: list[tuple[str, str, list[str | None], list[str | None]]]
    """Each one's name, method, systems and keys. The last key is None, for a tie."""
    positions: Any
    rows: Any

    @classmethod
    def of(cls, table: "AnswerTable", outcomes: Mapping[str, Outcome] | None = None) -> "Fitted":
        """The models are fitted here, unless their outcomes are given."""
        questions, parts, methods = [], [np.zeros(0, ROW)], table.definition.methods
        for number, question in enumerate(table.definition.modelled):
            given, name = table.given[question.name], question.name
            outcome = outcomes[name] if outcomes else question.fit(given, methods[name])
            part = np.zeros(len(given.subject), ROW)
            system = given.system if question.per == "output" else 0
            columns = table.positions[given.panel.item[given.panel.starts]], number, system, *outcome[:2]
            for column, values in zip(ROW.names or (), columns, strict=True):
                part[column] = values
            parts.append(part)
            systems: list[str | None] = [*given.systems] if question.per == "output" else [None]
            questions.append((name, methods[name], systems, [*question.labels(), None]))
        rows = np.concatenate(parts)
        rows = rows[np.argsort(rows["position"], kind="stable")]
        return cls(questions, rows["position"].astype(np.int64), rows)

    def verdicts(self, position: int) -> Verdicts:
        start, end = self.positions.searchsorted((position, position + 1))
        return {
            (name, systems[system]): (keys[label], round(confidence, 6))
            for _position, question, system, label, confidence in self.rows[start:end].tolist()
            for name, _method, systems, keys in [self.questions[question]]
        }

    @property
    def methods(self) -> dict[str, str]:
        return {name: method for name, method, _systems, _keys in self.questions}

    def to_bytes(self) -> bytes:
        return orjson.dumps(self.questions, option=orjson.OPT_APPEND_NEWLINE) + self.rows.tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Fitted":
        stream = io.BytesIO(content)
        questions, rows = orjson.loads(stream.readline()), np.frombuffer(stream.read(), ROW)
        return cls(questions, rows["position"].astype(np.int64), rows)

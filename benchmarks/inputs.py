"""Seeded items and simulated answers."""

import random
from collections.abc import Iterator
from typing import Any

WORDS = [
    "la",
    "giornata",
    "è",
    "stata",
    "lunga",
    "ma",
    "domani",
    "si",
    "riparte",
    "però",
    "nessuno",
    "ascolta",
    "#lunedì",
    "@amica",
    "pioggia",
    "caffè",
    "😅",
]
ANSWER = {"hateful": "1", "rationale": [{"start": 0, "end": 5}]}

Rows = Iterator[dict[str, Any]]


def tweets(count: int) -> Rows:
    rng = random.Random(count)
    for number in range(count):
        yield {"id": f"t{number}", "text": f"{number} {' '.join(rng.choices(WORDS, k=30))}"[:120]}


def answers(items: int, annotators: int = 3) -> Rows:
    rng = random.Random(items)
    for number in range(items):
        chance, centre = rng.choice([0.1, 0.1, 0.85]), rng.randrange(20, 90)
        for annotator in range(annotators):
            row: dict[str, Any] = {"item": f"t{number}", "annotator": f"simulated{annotator}", "hateful": "0"}
            if rng.random() < chance:
                row |= {
                    "hateful": "1",
                    "rationale": [{"start": centre - rng.randrange(1, 15), "end": centre + rng.randrange(1, 15)}],
                }
            yield row

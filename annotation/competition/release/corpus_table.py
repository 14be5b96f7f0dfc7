"""What a corpus holds, split by split."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import fmean, stdev
from typing import Any

from annotation.competition.release.splits import SPLITS
from annotation.competition.targets import Example, Target
from annotation.i18n import gettext as _

NOT_SHOWN = "–"
NUMERIC_KINDS = ("number", "year")


@dataclass(frozen=True)
class CorpusTable:
    columns: list[str]
    """A heading for the rows' names, then each split, then the total."""
    rows: list[list[str]]
    """The first counts the items."""
    sizes: dict[str, int]
    """By split, in the order of the columns."""
    depths: dict[str, int]
    """How deep each field's lists go: 0 for a text, 1 for a feed, 2 for a list of feeds."""

    def public(self, withheld: Collection[str] = ("test",)) -> "CorpusTable":
        """Only the size of a withheld split is left. Totals and empty rows go too, as they would give the rest away."""
        hidden = {place for place, split in enumerate(self.sizes, start=1) if split in withheld}
        if hidden:
            hidden.add(len(self.columns) - 1)
        rows = [[NOT_SHOWN if place in hidden else cell for place, cell in enumerate(row)] for row in self.rows[1:]]
        return replace(self, rows=[self.rows[0], *(row for row in rows if set(row[1:]) - {"0", NOT_SHOWN})])


def corpus_table(rows: Iterable[tuple[str, Example]], targets: Sequence[Target]) -> CorpusTable:
    sizes: Counter[str] = Counter()
    depths: dict[str, int] = {}
    tallies = [_Tally(target) for target in targets]
    names = {target.name for target in targets}
    for split, example in rows:
        sizes[split] += 1
        for tally in tallies:
            tally.add(split, example)
        for name, value in example.items():
            if isinstance(value, list) and name not in names:
                depths[name] = max(depths.get(name, 0), _depth(value))
    splits = sorted(sizes, key=SPLITS.index)
    return CorpusTable(
        ["", *map(split_title, splits), _("Total")],
        [
            [_("Items"), *(f"{sizes[split]:,}" for split in splits), f"{sizes.total():,}"],
            *([f"{tally.target.name}: {name}", *cells] for tally in tallies for name, cells in tally.rows(splits)),
        ],
        {split: sizes[split] for split in splits},
        depths,
    )


def split_title(split: str) -> str:
    return {"train": _("Train"), "dev": _("Dev"), "test": _("Test")}[split]


class _Tally:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.counts: defaultdict[Any, Counter[str]] = defaultdict(Counter)
        self.numbers: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, split: str, example: Example) -> None:
        gold, kind = example.get(self.target.name), self.target.kind
        if gold is not None and kind in NUMERIC_KINDS:
            self.numbers[split].append(gold)
        elif gold is not None and kind == "spans":
            self.counts["marked" if gold else "unmarked"][split] += 1
            for span in gold:
                tokens = example[self.target.field][span["start"] : span["end"]].split()
                self.counts["multi" if len(tokens) > 1 else "single"][split] += 1
        else:
            for label in gold if isinstance(gold, list) else [gold]:
                self.counts[label][split] += 1

    def rows(self, splits: list[str]) -> Iterator[tuple[str, list[str]]]:
        names: dict[Any, str] = {}
        if self.target.kind in NUMERIC_KINDS:
            parts = [self.numbers[split] for split in splits]
            parts.append(list(chain.from_iterable(parts)))
            yield _("mean"), [f"{fmean(part):z.2f}" if part else NOT_SHOWN for part in parts]
            yield _("SD"), [f"{stdev(part):.2f}" if len(part) > 1 else NOT_SHOWN for part in parts]
        elif self.target.kind == "spans":
            names = {"marked": _("items with spans"), "unmarked": _("items without spans")}
            names |= {"single": _("single-token spans"), "multi": _("multi-token spans")}
        else:
            names = {label: str(label) for label in [*self.target.labels, *sorted(self.counts.keys() - {None})]}
        if None in self.counts:
            names[None] = _("items without gold")
        for key, name in names.items():
            yield name, [*(f"{self.counts[key][split]:,}" for split in splits), f"{self.counts[key].total():,}"]


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0

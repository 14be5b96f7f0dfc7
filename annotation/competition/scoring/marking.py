"""A task's rules applied to a key: from answers to terms, and from their sums to metrics."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from annotation.competition.scoring.key import Key, Panel, answers_of
from annotation.competition.scoring.metrics.base import Scorer, Sums, Terms, harmonic_mean, plain, totals
from annotation.competition.scoring.metrics.labels import Choices, MultiChoices, Years
from annotation.competition.scoring.metrics.numbers import Numbers
from annotation.competition.scoring.metrics.rankings import Rankings
from annotation.competition.scoring.metrics.spans import Spans
from annotation.competition.scoring.results import Scores
from annotation.competition.scoring.rules import Rules
from annotation.competition.targets import Kind, Predictions
from annotation.errors import InputError, quote
from annotation.i18n import gettext as _
from annotation.stats.estimate import Floats

SCORERS: dict[Kind, type[Scorer]] = {
    "choice": Choices,
    "ranking": Rankings,
    "multi-choice": MultiChoices,
    "spans": Spans,
    "number": Numbers,
    "year": Years,
}

Entry = dict[str, Terms]
"""A run or a panel, by target."""


class Marking:
    def __init__(self, rules: Rules, key: Key) -> None:
        self.rules, self.key = rules, key
        self.scorers = {
            target.name: SCORERS[target.kind](target, key, rules) for target in key.targets if key.gold[target.name]
        }
        self.ids = dict.fromkeys(chain.from_iterable(key.gold.values()))
        """The items that have any gold."""

    def of_run(self, predictions: Predictions) -> Entry:
        entry = {}
        for name, scorer in self.scorers.items():
            try:
                values = [predictions[item][name] for item in self.key.gold[name]]
            except KeyError as error:
                raise InputError(_("The run has nothing for %(name)s.") % {"name": quote(error.args[0])}) from None
            entry[name] = scorer.of_run(values)
        return entry

    def of_panel(self, panel: Panel) -> tuple[Entry, Entry]:
        """Aggregated, and as the average individual."""
        together, apart = {}, {}
        for name, scorer in self.scorers.items():
            answers = [answers_of(panel, item, scorer.target) for item in self.key.gold[name]]
            together[name], apart[name] = scorer.of_panel(answers), scorer.of_any_one(answers)
        return together, apart

    def metrics(self, sums: Mapping[str, Sums]) -> dict[str, Floats]:
        """A value for each row of the sums. A metric that these answers do not have is absent."""
        found = {name: scorer.metrics(sums[name]) for name, scorer in self.scorers.items()}
        metrics = {
            name: found[target][metric]
            for name, (target, metric) in self.rules.sources.items()
            if metric in found.get(target, ())
        }
        if self.rules.mean_of:
            # An undefined part counts as 0, or a constant number would escape its correlation.
            parts = np.nan_to_num([metrics[name] for name in self.rules.mean_of if name in metrics])
            metrics[self.rules.ranked_by] = harmonic_mean(parts) if self.rules.harmonic else parts.mean(axis=0)
        return metrics

    def scores(self, entry: Entry) -> Scores:
        sums = {name: totals(terms) for name, terms in entry.items()}
        metrics, columns = self.metrics(sums), self.rules.columns()
        return Scores(
            metrics={each.name: plain(metrics[each.name][0]) if each.name in metrics else None for each in columns},
            columns=columns,
            ranked_by=self.rules.ranked_by,
            higher_is_better=self.rules.higher_is_better,
            items=len(self.ids),
            targets={name: scorer.details(entry[name], sums[name]) for name, scorer in self.scorers.items()},
        )

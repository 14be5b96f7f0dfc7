"""Answers in the form that the models iterate over."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Floats, Ints
from annotation.stats.panel import compacted


@dataclass(frozen=True)
class Patterns:
    """A vote is an (annotator, label) pair that occurs. A pattern is the set of votes on a unit, held once for all
    units that share it. A candidate is a (pattern, label) pair that has a vote."""

    of_unit: Ints
    weight: Floats
    """Per pattern: the units it stands for, or 0 for a lone answer, which says nothing about who is right."""
    shares: Floats
    """Per label: its share of a unit's answers, averaged over units."""
    vote_annotator: Ints
    vote_label: Ints
    candidate_pattern: Ints
    candidate_label: Ints
    support: sparse.csr_array
    """Candidates × votes: 1 where the vote is in the pattern and names the label."""

    @classmethod
    def of(cls, unit: Ints, annotator: Ints, label: Ints) -> "Patterns":
        shares = np.bincount(label, 1 / np.bincount(unit)[unit]) / (unit.max() + 1)
        labels = len(shares)
        votes, vote = compacted(annotator.astype(np.int64) * labels + label)
        # Sums of random 64-bit numbers tell sets apart, and wrap around exactly in any order.
        fingerprints = np.zeros(unit.max() + 1, dtype=np.int64)
        np.add.at(fingerprints, unit, np.frombuffer(np.random.default_rng(0).bytes(8 * len(votes)), np.int64)[vote])
        _, of_unit, copies = np.unique(fingerprints, return_inverse=True, return_counts=True)
        example = np.empty_like(copies)
        example[of_unit] = np.arange(len(of_unit))
        kept = (example[of_unit] == np.arange(len(of_unit)))[unit]
        pattern = of_unit[unit[kept]]
        candidates, candidate = compacted(pattern * labels + label[kept])
        return cls(
            of_unit=of_unit,
            weight=np.where(np.bincount(pattern) > 1, copies, 0.0),
            shares=shares,
            vote_annotator=votes // labels,
            vote_label=votes % labels,
            candidate_pattern=candidates // labels,
            candidate_label=candidates % labels,
            support=sparse.csr_array((np.ones(len(pattern)), (candidate, vote[kept]))),
        )

    def vote_shares(self) -> Floats:
        """Per candidate: its share of the pattern's votes."""
        votes = self.support.sum(axis=1)
        return votes / self.by_pattern(votes)[self.candidate_pattern]

    def majority(self) -> Floats:
        """Per candidate: 1 if it has the most votes of its pattern, shared out in a tie."""
        votes = self.support.sum(axis=1)
        leads = (votes == self.largest(votes)[self.candidate_pattern]).astype(float)
        return leads / self.by_pattern(leads)[self.candidate_pattern]

    def expected(self, chance: Floats) -> Floats:
        """Per vote: how often it is right, if each candidate is the truth with the given chance."""
        return self.support.T @ (chance * self.weight[self.candidate_pattern])

    def given(self) -> Floats:
        """Per vote: how often it was given beside another answer."""
        return self.expected(np.ones(len(self.candidate_label)))

    def by_annotator(self, per_vote: Floats) -> Floats:
        return np.bincount(self.vote_annotator, per_vote).astype(float, copy=False)

    def by_pattern(self, per_candidate: Floats) -> Floats:
        return np.bincount(self.candidate_pattern, per_candidate).astype(float, copy=False)

    def largest(self, per_candidate: Floats) -> Floats:
        """Per pattern: the largest value among its candidates."""
        largest = np.full(len(self.weight), -np.inf)
        np.maximum.at(largest, self.candidate_pattern, per_candidate)
        return largest

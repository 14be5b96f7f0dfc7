from itertools import combinations
from statistics import mean

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from annotation.stats.characters import by_depth, from_ranges, to_ranges
from annotation.stats.panel import Panel
from annotation.stats.spans import MarkedTexts, Marks

LENGTH = 9
character_sets = st.lists(st.sets(st.integers(0, LENGTH - 1)), min_size=2, max_size=4)


def bits(characters):
    return from_ranges((position, position + 1) for position in characters)


def marked_texts(items):
    """Each character is a span of its own, and the first of each answer is there twice."""
    unit = np.repeat(np.arange(len(items)), [len(item) for item in items])
    panel = Panel(unit, unit, np.concatenate([np.arange(len(item)) for item in items]), 4)
    answers = [sorted(each) for item in items for each in item]
    spans = [(number, at, at + 1, 0) for number, each in enumerate(answers) for at in each + each[:1]]
    return MarkedTexts(panel, Marks(*np.array(spans, np.int64).reshape(-1, 4).T), np.full(len(items), float(LENGTH)))


def test_touching_and_overlapping_ranges_merge():
    assert to_ranges(from_ranges([(9, 12), (0, 2), (2, 4), (10, 15)])) == [(0, 4), (9, 15)]


@given(character_sets)
def test_depths_count_annotators(sets):
    for depth, found in enumerate(by_depth([bits(each) for each in sets])):
        assert found == bits(position for position in range(LENGTH) if sum(position in each for each in sets) > depth)


@given(st.lists(character_sets, min_size=1, max_size=5))
def test_measures_equal_their_definitions_over_plain_sets(items):
    assume(0 < sum(len(each) for item in items for each in item) < LENGTH * sum(map(len, items)))
    found = marked_texts(items).agreement()

    def averaged(score):
        return pytest.approx(mean(mean(score(a, b) for a, b in combinations(item, 2)) for item in items))

    assert found["span_f1"].value == averaged(lambda a, b: 2 * len(a & b) / (len(a) + len(b)) if a | b else 1)
    assert found["span_iou"].value == averaged(lambda a, b: len(a & b) / len(a | b) if a | b else 1)
    assert found["char_agreement"].value == averaged(lambda a, b: 1 - len(a ^ b) / LENGTH)
    table = [
        [
            float(position in item[rater]) if rater < len(item) else float("nan")
            for item in items
            for position in range(LENGTH)
        ]
        for rater in range(4)
    ]
    assert found["char_alpha"].value == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))


def test_when_nobody_marks_anything_only_the_lenient_variants_are_defined():
    found = marked_texts([[set(), set()], [set(), set()], [set()]]).agreement()
    assert (found["span_f1"].value, found["span_f1"].used, found["span_f1"].left_out) == (1, 2, 1)
    assert found["span_f1_nonempty"].value is found["char_alpha"].value is None

from itertools import combinations
from statistics import mean

import krippendorff
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from annotation.stats.characters import by_depth, from_ranges, to_ranges
from annotation.stats.spans import MarkedText, span_agreement

LENGTH = 9
character_sets = st.lists(st.sets(st.integers(0, LENGTH - 1)), min_size=2, max_size=4)


def bits(characters):
    return from_ranges((position, position + 1) for position in characters)


def test_touching_and_overlapping_ranges_merge():
    assert to_ranges(from_ranges([(9, 12), (0, 2), (2, 4), (10, 15)])) == [(0, 4), (9, 15)]


@given(character_sets)
def test_depths_count_annotators(sets):
    for depth, found in enumerate(by_depth([bits(each) for each in sets])):
        assert found == bits(position for position in range(LENGTH) if sum(position in each for each in sets) > depth)


@given(st.lists(character_sets, min_size=1, max_size=5))
def test_measures_equal_their_definitions_over_plain_sets(items):
    assume(0 < sum(len(each) for item in items for each in item) < LENGTH * sum(map(len, items)))
    found = span_agreement(
        [MarkedText(number, LENGTH, [bits(each) for each in item]) for number, item in enumerate(items)]
    )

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
    found = span_agreement([MarkedText(0, 5, [0, 0]), MarkedText(1, 5, [0, 0]), MarkedText(2, 5, [0])])
    assert (found["span_f1"].value, found["span_f1"].used, found["span_f1"].left_out) == (1, 2, 1)
    assert found["span_f1_nonempty"].value is found["char_alpha"].value is None

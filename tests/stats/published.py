"""Tables from the literature, a row per subject."""

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": 4 observers, 12 units, "." where missing.
KRIPPENDORFF = "11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3.."

# Shrout and Fleiss (1979), table 2: 6 targets, 4 judges.
SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]

# Fleiss (1971), table 1: the diagnoses, numbered 1 to 5, that six psychiatrists gave each of 30 patients.
FLEISS = (
    "444444 222555 233335 555555 222444 113333 333355 113334 114444 555555 144444 124444 222333 144444 224445 333335 "
    "111455 111112 224444 133555 555555 244444 224555 114444 144445 222224 111155 224444 133333 555555"
)


def long_form(rows):
    """Units, annotators and values, an entry per judgement."""
    rows = rows.split() if isinstance(rows, str) else rows
    cells = [
        (unit, rater, int(value)) for unit, row in enumerate(rows) for rater, value in enumerate(row) if value != "."
    ]
    return tuple(map(list, zip(*cells, strict=True)))

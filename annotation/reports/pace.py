"""How fast the answers have come in."""

from typing import Any

import numpy as np

from annotation.reports.answer_table import AnswerTable

DAY = 24 * 3600
RECENT_SECONDS, FEWEST_ANSWERS, POINTS = 7 * DAY, 10, 120


def pace_report(table: AnswerTable, usual_seconds: float | None) -> dict[str, Any] | None:
    """None where too few answers have a time, as loaded ones do not. The pace is that of the last week of work."""
    times = np.sort(table.submitted_at[~np.isnan(table.submitted_at)])
    if len(times) < FEWEST_ANSWERS or times[0] == times[-1]:
        return None
    recent = times[min(np.searchsorted(times, times[-1] - RECENT_SECONDS), len(times) - FEWEST_ANSWERS) :]
    moments = np.linspace(times[0], times[-1], POINTS)
    so_far = len(table.submitted_at) - len(times) + np.searchsorted(times, moments, side="right")
    return {
        "answers_per_day": float((len(recent) - 1) / max(recent[-1] - recent[0], 1) * DAY),
        "median_seconds": usual_seconds,
        "last_answer_at": float(times[-1]),
        "curve": [list(point) for point in zip(moments.round(3).tolist(), so_far.tolist(), strict=True)],
    }

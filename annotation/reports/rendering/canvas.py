"""The look that all charts share, and their way into SVG."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED, RULE, ACCENT = "#211d16", "#6b6456", "#e3ded2", "#b8860b"
ON_DARK = {INK: "#f0ece3", MUTED: "#aaa291", RULE: "#3a362e", ACCENT: "#e8b93f"}
FONTS = "system-ui, Helvetica, Arial, 'Apple Color Emoji', 'Segoe UI Emoji', 'Noto Color Emoji', sans-serif"
WIDTH_INCHES, ROW_INCHES = 4.1, 0.25
LONGEST_LABEL = 24
PLOT_INCHES = 1.9
STYLE: Any = {
    "svg.fonttype": "none",  # text stays text: selectable, and in any script the reader has a font for
    "svg.hashsalt": "goldpanel",
    "text.parse_math": False,
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "text.color": INK,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
    "axes.labelcolor": MUTED,
}


Point = tuple[str, float | None, Sequence[float] | None]
"""A label, a value and its interval."""

_one_at_a_time = threading.Lock()  # Matplotlib's settings are global


@contextmanager
def styled() -> Iterator[None]:
    with _one_at_a_time, rc_context(STYLE), warnings.catch_warnings():
        # The reader's fonts draw them.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def plain_axes(
    width: float, height: float, *, left: float = 0, bottom: float = 0, right: float = 0.05, top: float = 0
) -> Axes:
    """The margins, in inches like the rest, are added around that height and taken from that width."""
    total = height + bottom + top
    axes = Figure(figsize=(width, total)).add_axes(
        (left / width, bottom / total, 1 - (left + right) / width, height / total)
    )
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set(xticks=[], yticks=[])
    return axes


def room_for(labels: list[str]) -> float:
    return 0.2 + 0.075 * max(map(len, labels))


def row_axes(labels: list[str], *, footer: float, widths: float = 1) -> Axes:
    labels, width = [shortened(label, int(LONGEST_LABEL * widths)) for label in labels], WIDTH_INCHES * widths
    axes = plain_axes(width, len(labels) * ROW_INCHES, left=min(room_for(labels), width / 2), bottom=footer, right=0.1)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    for row, label in enumerate(labels):  # far quicker than ticks
        axes.text(-0.02, row, label, ha="right", va="center_baseline", transform=axes.get_yaxis_transform())
    return axes


def dots_with_intervals(axes: Axes, points: list[Point]) -> None:
    bounded = [(row, *bounds) for row, (_label, _value, bounds) in enumerate(points) if bounds]
    axes.hlines(*np.reshape(bounded, (-1, 3)).T, color=ACCENT, linewidth=3)
    axes.plot(
        np.array([point[1] for point in points]), range(len(points)), "o", color=INK, markersize=5, markeredgewidth=0
    )


def shortened(label: str, longest: int = LONGEST_LABEL) -> str:
    label = "".join(character if character >= " " else " " for character in label)  # XML has no control characters
    return label if len(label) <= longest else label[: longest - 1] + "…"


def as_svg(axes: Axes) -> str:
    drawn = io.StringIO()
    axes.get_figure(root=True).savefig(drawn, format="svg", transparent=True, metadata={"Date": None, "Creator": None})  # type: ignore[union-attr]
    # Typesetting programs ignore the media query, and so print the light colours.
    dark = "".join(
        f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
        for light, dark in ON_DARK.items()
        for paint in ("fill", "stroke")
    )
    style = f"<style>@media screen and (prefers-color-scheme:dark){{{dark}}}</style></svg>"
    return drawn.getvalue().replace("'DejaVu Sans'", FONTS).replace("</svg>", style)

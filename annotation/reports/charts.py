"""The report's charts as SVG. The file shown on the page is the one to put in a paper."""

import io
import warnings
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from annotation.i18n import gettext as _

INK, MUTED, RULE, ACCENT = "#211d16", "#6b6456", "#e3ded2", "#b8860b"
ON_DARK = {INK: "#f0ece3", MUTED: "#aaa291", RULE: "#3a362e", ACCENT: "#e8b93f"}
FONTS = "system-ui, Helvetica, Arial, 'Apple Color Emoji', 'Segoe UI Emoji', 'Noto Color Emoji', sans-serif"
WIDTH_INCHES, ROW_INCHES = 4.1, 0.25
MOST_BARS, LONGEST_LABEL = 25, 24
STYLE: Any = {
    "svg.fonttype": "none",  # text stays text: selectable, and in any script the reader has a font for
    "svg.hashsalt": "goldpanel",
    "text.parse_math": False,
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "text.color": INK,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
}


def draw_charts(report: dict[str, Any]) -> dict[str, dict[str, str]]:
    """For each question that has answers, an SVG under `distribution` and, if any measure is defined, `agreement`."""
    charts: dict[str, dict[str, str]] = {}
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing|Matplotlib currently does not support"
        )  # the reader's fonts draw them
        for name, question in report["questions"].items():
            charts[name] = {}
            if any(entry["count"] for entry in question["distribution"]["counts"]):
                charts[name]["distribution"] = _distribution(question["distribution"]["counts"])
            if defined := [measure for measure in question["measures"].values() if measure["value"] is not None]:
                charts[name]["agreement"] = _intervals(defined)
    return charts


def _distribution(counts: list[dict[str, Any]]) -> str:
    total = sum(entry["count"] for entry in counts)
    if len(counts) > MOST_BARS:
        counts = [entry for entry in counts if entry["count"]]
    if len(counts) > MOST_BARS:
        counts = sorted(counts, key=lambda entry: -entry["count"])
        others = {"label": _("All others"), "count": sum(entry["count"] for entry in counts[MOST_BARS - 1 :])}
        counts = [*counts[: MOST_BARS - 1], others]
    axes = _rows([_shortened(entry["label"]) for entry in counts], footer_inches=0.05)
    values = [entry["count"] for entry in counts]
    bars = axes.barh(range(len(values)), values, height=0.62, color=ACCENT)
    axes.bar_label(bars, [f"{value:,} ({value / total:.0%})" for value in values], padding=4, color=MUTED)
    axes.set(xlim=(0, max(values) * (1.5 if total < 10_000 else 1.9)), xticks=[])
    return _svg(axes)


def _intervals(measures: list[dict[str, Any]]) -> str:
    axes = _rows([measure["short_label"] for measure in measures], footer_inches=0.3)
    for row, measure in enumerate(measures):
        if measure["ci95"]:
            axes.plot(measure["ci95"], [row, row], color=ACCENT, linewidth=3, solid_capstyle="butt")
        axes.plot(measure["value"], row, "o", color=INK, markersize=5, markeredgewidth=0)
    lowest = max(min(0, *(min(measure["value"], *(measure["ci95"] or [0])) for measure in measures)), -1)
    step = 0.25 if lowest > -0.25 else 0.5
    ticks = [tick * step for tick in range(int(lowest / step), int(1 / step) + 1)]
    axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    axes.set_xlim(lowest - 0.04, 1.04)
    axes.grid(axis="x", color=RULE)
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1.6)
    return _svg(axes)


def _rows(labels: list[str], *, footer_inches: float) -> Axes:
    height = len(labels) * ROW_INCHES + footer_inches
    left = min(0.2 + 0.075 * max(map(len, labels)), WIDTH_INCHES / 2) / WIDTH_INCHES
    axes = Figure(figsize=(WIDTH_INCHES, height)).add_axes(
        (left, footer_inches / height, 0.99 - left, 1 - footer_inches / height)
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return axes


def _shortened(label: str) -> str:
    label = "".join(character if character >= " " else " " for character in label)  # XML has no control characters
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _svg(axes: Axes) -> str:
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

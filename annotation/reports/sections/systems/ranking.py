"""The leaderboard, and the tests behind it."""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import NONE, f_test, figure, interval, p_value, percent
from annotation.reports.sections.base import Chart, Row, Section
from annotation.stats.significance import SIGNIFICANCE


def ranking_sections(found: dict[str, Any]) -> Iterator[Section]:
    yield _rated(found) if found["from"] == "ratings" else _preferred(found)
    if found["from"] == "ratings" and found["design"]["systems"] > 1:
        yield _tests(found)
    if found["pairs"]:
        yield _pairs(found)
    for number, part in enumerate(found["parts"], start=1):
        if len(part["rows"]) > 1:
            yield _by_field(part, number)


def what_was_used(found: dict[str, Any]) -> str:
    design = found["design"]
    values = {name: figure(value) for name, value in design.items()} | {"filled": percent(design.get("filled"))}
    if found["from"] == "preferences":
        sentences = [
            _("Comparisons: %(comparisons)s. Items: %(items)s. Systems: %(systems)s. Annotators: %(annotators)s.")
        ]
        sentences += [
            _("Some systems never lost, so each was given about one tie to keep the scores finite.")
        ] * design["smoothed"]
        return " ".join(sentences) % values
    sentences = [
        _(
            "This uses all %(ratings)s ratings: items × systems × annotators is %(items)s × %(systems)s × "
            "%(annotators)s."
        )
    ]
    if design["complete"]:
        sentences.append(_("The table is complete."))
    else:
        sentences.append(
            _(
                "They fill %(filled)s of that table, so means are adjusted for items and annotators, and variances "
                "are moment estimates."
            )
        )
        sentences += [_("Not all systems share items, so comparisons assume that items were dealt at random.")] * (
            not design["linked_by_items"]
        )
        sentences += [
            _("Not all systems share annotators, so comparisons assume that annotators were dealt at random.")
        ] * (not design["linked_by_annotators"])
    return " ".join(sentences) % values


def _board_chart(rows: list[dict[str, Any]], value: str, bounds: str, measure: str) -> Chart | None:
    points = [(row["system"], row[value], row[bounds]) for row in rows if row[value] is not None]
    captions = [" ".join(row["letters"]) for row in rows if row[value] is not None]
    return Chart("estimates", {"points": points, "measure": measure, "captions": captions}) if points else None


def _letters_note(found: dict[str, Any]) -> str:
    return _("Systems that share a letter cannot be told apart.") if found["pairs"] else found["why_no_winner"]


def _rated(found: dict[str, Any]) -> Section:
    rows, mean = found["leaderboard"], _("Mean") if found["design"]["complete"] else _("Adjusted mean")
    note = _(
        "Intervals treat annotators and items as samples. The relative one, in the chart, holds the average of all "
        "systems still, and is the one to compare by. The absolute one also allows for a stricter or kinder panel."
    )
    return Section(
        "leaderboard",
        _("Leaderboard"),
        (_("Lower is better.") + " ") * (found["better"] == "lower") + _letters_note(found),
        _board_chart(rows, "estimate", "relative_ci95", mean),
        (_("System"), mean, _("Relative 95% interval"), _("Absolute 95% interval"), _("Group")),
        [
            Row(
                (
                    row["system"],
                    figure(row["estimate"]),
                    interval(row["relative_ci95"]),
                    interval(row["ci95"]),
                    " ".join(row["letters"]) or NONE,
                )
            )
            for row in rows
        ],
        frozenset({0, 4}),
        f"{what_was_used(found)} {note}",
    )


def _preferred(found: dict[str, Any]) -> Section:
    rows, first = found["leaderboard"], found["shown_first"]
    notes = [
        what_was_used(found),
        _(
            "Scores are log-odds with mean 0, a tie counting as half a win. Intervals are from resampling annotators "
            "and items."
        ),
    ]
    if first["rate"] is not None:
        note = _("The output shown first wins %(share)s of the time (95%% interval %(bounds)s).")
        notes.append(note % {"share": percent(first["rate"]), "bounds": interval(first["ci95"], spell=percent)})
    return Section(
        "leaderboard",
        _("Leaderboard"),
        _letters_note(found),
        _board_chart(rows, "score", "ci95", _("Bradley-Terry score")),
        (_("System"), _("Score"), _("95% interval"), _("Won / tied / lost"), _("Group")),
        [
            Row(
                (
                    row["system"],
                    figure(row["score"]),
                    interval(row["ci95"]),
                    " / ".join(figure(row[name]) for name in ("wins", "ties", "losses")),
                    " ".join(row["letters"]) or NONE,
                )
            )
            for row in rows
        ],
        frozenset({0, 4}),
        " ".join(notes),
    )


def _tests(found: dict[str, Any]) -> Section:
    sound = {"tested": len(found["pairs"]), "significant_holm": sum(pair["significant"] for pair in found["pairs"])}
    sound["significant"] = sum(pair["p"] < SIGNIFICANCE for pair in found["pairs"])
    tests = [
        (_("Items only"), found["test_over_items"], found["pairs_over_items"]),
        (_("Annotators only"), found["test_over_annotators"], found["pairs_over_annotators"]),
        (_("Both: the verdict"), found["verdict"], sound),
    ]
    rows = [
        Row(
            (
                name,
                f_test(test),
                p_value(test["p"]),
                *(figure(pairs[count]) if pairs["tested"] else NONE for count in ("significant", "significant_holm")),
            )
        )
        for name, test, pairs in tests
    ]
    counts = [(name, pairs["significant"]) for name, _test, pairs in tests if pairs["tested"]]
    systems = found["design"]["systems"]
    note = _(
        "A test over items alone finds false winners when annotators’ tastes differ, and one over annotators alone "
        "when systems vary by item. Pairs are out of %(count)d; the chart has them before correction."
    )
    reasons = dict.fromkeys(test["why_undefined"] for _name, test, _pairs in tests if test["why_undefined"])
    return Section(
        "tests",
        _("Three tests of whether the systems differ"),
        " ".join(reasons),
        Chart("counts", {"counts": counts, "total": systems * (systems - 1) // 2}) if counts else None,
        (_("Taken as a sample"), "F", "p", _("Pairs that differ"), _("After Holm")),
        rows,
        note=note % {"count": systems * (systems - 1) // 2},
    )


def _pairs(found: dict[str, Any]) -> Section:
    pairs = sorted(found["pairs"], key=lambda pair: pair["p"])
    finding = _("Pairs that differ after Holm’s correction: %(count)d of %(all)d.")
    return Section(
        "system-pairs",
        _("Each pair of systems"),
        finding % {"count": sum(pair["significant"] for pair in pairs), "all": len(pairs)},
        None,
        (_("Ahead"), _("Behind"), _("Lead"), _("95% interval"), "p", _("Holm’s p")),
        [
            Row(
                (
                    pair["higher"],
                    pair["lower"],
                    figure(pair["difference"]),
                    interval(pair["ci95"]),
                    p_value(pair["p"]),
                    p_value(pair["p_holm"]),
                )
            )
            for pair in pairs
        ],
        frozenset({0, 1}),
        _("Each pair uses the error of the whole table. The intervals are not corrected."),
    )


def _by_field(part: dict[str, Any], number: int) -> Section:
    rows = [
        Row(
            (
                row["label"],
                " › ".join(each["system"] for each in row["leaderboard"][:3]),
                row["winner"] or _("none"),
                p_value(row["verdict"]["p"]),
                *(figure(row["design"][name]) for name in ("items", "annotators")),
            ),
            [("list", row["items"])],
        )
        for row in part["rows"]
    ]
    return Section(
        f"systems-by-{number}",
        _("Systems by %(field)s") % {"field": part["title"]},
        columns=(part["title"], _("Top systems"), _("Winner"), "p", _("Items"), _("Annotators")),
        rows=rows,
        text_columns=frozenset({0, 1, 2}),
        note=_("Each row is the whole analysis on those items alone, not corrected for the number of rows."),
    )

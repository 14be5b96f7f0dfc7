"""How much does gold depend on the method?"""

from collections.abc import Iterator
from typing import Any

from annotation.i18n import gettext as _
from annotation.reports.figures import figure, percent
from annotation.reports.sections.base import Chart, Row, Section


def gold_sections(report: dict[str, Any], name: str) -> Iterator[Section]:
    gold = report["questions"][name]["gold"]
    if len(gold["methods"]) < 2 or not gold["units"]:
        return
    others = [each for each in gold["methods"] if each["method"] != gold["method"]]
    finding = _("In use: %(method)s. Another method would alter at most %(count)s of %(units)s labels.")
    values = {"count": figure(max(each["altered"] for each in others)), "units": figure(gold["units"])}
    has_truth = bool(gold["with_truth"])
    note = _("Accuracy is on the %(count)s whose truth is known, before any decision. A tie counts as wrong.")
    yield Section(
        "methods",
        _("Methods compared"),
        " ".join(
            [
                finding % (values | {"method": gold["label"]}),
                *[note % {"count": figure(gold["with_truth"])}] * has_truth,
            ]
        ),
        Chart("counts", {"counts": [(each["label"], each["altered"]) for each in others], "total": gold["units"]}),
        (_("Method"), _("Would alter"), _("Ties"), *[_("Accuracy")] * has_truth),
        [
            Row(
                (
                    each["label"],
                    figure(each["altered"]) if each in others else _("in use"),
                    figure(each["ties"]),
                    *[percent(each["accuracy"], 1)] * has_truth,
                ),
                [("list", each["items"])] if each["altered"] else (),
            )
            for each in gold["methods"]
        ],
    )
    if steps := [each for each in gold["confidence"] if each["count"]]:
        yield Section(
            "confidence",
            _("Confidence in each label"),
            chart=Chart("counts", {"counts": [(each["label"], each["count"]) for each in steps]}),
            columns=(_("Confidence"), _("Labels")),
            rows=[Row((each["label"], figure(each["count"])), [("list", each["items"])]) for each in steps],
            note=_("The share of the votes.")
            if gold["method"] == "majority"
            else _("The model’s posterior probability."),
        )

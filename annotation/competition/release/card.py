"""A release's README.md: a dataset card for people, with front matter for Hugging Face `datasets`."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from annotation.competition.release.corpus_table import NOT_SHOWN, CorpusTable, split_title
from annotation.competition.release.features import Type, column_types, parquet_name
from annotation.competition.targets import Target
from annotation.formats.markdown import markdown_paragraphs, markdown_table, markdown_text, one_line
from annotation.i18n import gettext as _

HUB_LICENCE = re.compile(r"cc-by(-nc)?(-sa|-nd)?-4\.0|cc0-1\.0|mit|apache-2\.0|odbl|odc-by")
"""Common names from the Hub's list, which has `other` for the rest."""


def dataset_card(
    *,
    title: str,
    name: str,
    description: str,
    licence: str,
    checksum: str,
    targets: Sequence[Target],
    fields: Sequence[str],
    table: CorpusTable,
    files: Mapping[str, str],
    agreement: Sequence[Mapping[str, Any]],
    methods: str,
    simulated: bool,
    withheld: bool,
) -> str:
    """Each of `files` needs its `parquet_copy` beside it. With `withheld`, only the public table is shown."""
    table = table.public() if withheld else table
    files = {split: file for split, file in files.items() if table.sizes.get(split)}  # `datasets` refuses an empty one
    facts = [_("Release: %(name)s.") % {"name": name}, _("Checksum: %(checksum)s.") % {"checksum": checksum}]
    facts += [_("Licence: %(licence)s.") % {"licence": licence.strip().rstrip(".") or _("not stated")}]
    facts += [_("The labels are simulated, and no person gave them.")] * simulated
    facts += [_("The test labels are withheld, and load as None.")] * withheld
    file_rows = [[split_title(split), file, parquet_name(file)] for split, file in files.items()]
    sections = {
        _("Corpus"): markdown_table(table.columns, table.rows),
        _("Files"): markdown_table([_("Split"), "JSON Lines", "Parquet"], file_rows, range(3))
        + '\n```python\nimport datasets\n\ndatasets.load_dataset("path/to/this/folder")\n```',
        _("Columns"): markdown_table([_("Column"), _("Holds")], _column_rows(targets, fields, table), range(2)),
        _("Agreement"): _agreement_table(agreement) if agreement else "",
        _("Methods"): markdown_paragraphs(methods),
    }
    blocks = [
        f"---\n{_front_matter(title, licence, column_types(targets, fields, table), files)}---",
        f"# {markdown_text(title)}",
        markdown_paragraphs(description),
        "\n".join(f"- {markdown_text(fact)}" for fact in facts),
        *(f"## {heading}\n\n{body.rstrip()}" for heading, body in sections.items() if body),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _front_matter(title: str, licence: str, types: dict[str, Type], files: Mapping[str, str]) -> str:
    licence = "-".join(licence.lower().split())
    data_files = [{"split": split, "path": parquet_name(file)} for split, file in files.items()]
    features = [
        {"name": name} | (type_ if isinstance(type_, dict) else {"dtype": type_}) for name, type_ in types.items()
    ]
    matter = {
        "pretty_name": one_line(title),
        "license": licence if HUB_LICENCE.fullmatch(licence) else "other" if licence else "unknown",
        "configs": [{"config_name": "default", "data_files": data_files}],
        "dataset_info": {"features": features},
    }
    return yaml.safe_dump(matter, allow_unicode=True, sort_keys=False, width=math.inf)


def _column_rows(targets: Sequence[Target], fields: Sequence[str], table: CorpusTable) -> list[list[str]]:
    shapes = {0: _("A text"), 1: _("A list of texts"), 2: _("A list of feeds, each a list of posts")}
    kinds = {
        "choice": _("Gold: one of %(labels)s"),
        "ranking": _("Gold: one of %(labels)s. Systems rank them, best first."),
        "multi-choice": _("Gold: a list of any of %(labels)s"),
        "spans": _("Gold: spans in %(field)s, from start up to but not including end, in code points from 0"),
        "number": _("Gold: a number"),
        "year": _("Gold: a year"),
    }
    return [
        ["id", _("The item’s id, as text")],
        *([field, shapes.get(table.depths.get(field, 0), _("Nested lists of texts"))] for field in fields),
        *([each.name, kinds[each.kind] % {"labels": ", ".join(each.labels), "field": each.field}] for each in targets),
    ]


def _agreement_table(agreement: Sequence[Mapping[str, Any]]) -> str:
    def interval(bounds: Sequence[float] | None) -> str:
        return _("%(low)s to %(high)s") % {"low": figure(bounds[0]), "high": figure(bounds[1])} if bounds else NOT_SHOWN

    def figure(value: float | None) -> str:
        return NOT_SHOWN if value is None else f"{value:z.2f}"

    rows = ([row["question"], row["label"], figure(row["value"]), interval(row["ci95"])] for row in agreement)
    return markdown_table([_("Question"), _("Measure"), _("Value"), _("95% interval")], rows, range(2))

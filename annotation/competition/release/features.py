"""A release's columns as Hugging Face `datasets` types them, and the Parquet files that it loads.

Its JSON reader guesses types before it applies the card's, and so turns the text "2020-01-01" into
"2020-01-01 00:00:00". Parquet leaves nothing to guess.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO, Any

import orjson

from annotation.competition.release.corpus_table import CorpusTable
from annotation.competition.targets import Target
from annotation.formats.writers import BYTES_PER_ROW_GROUP, through_file

Type = str | dict[str, Any] | list[dict[str, str]]
"""As the card writes it: a name, a `list` of a type, or the members of a record."""
GOLD_TYPES: dict[str, Type] = {
    "choice": "string",
    "ranking": "string",
    "multi-choice": {"list": "string"},
    "spans": {"list": [{"name": "start", "dtype": "int64"}, {"name": "end", "dtype": "int64"}]},
    "number": "float64",
    "year": "int64",
}


def column_types(targets: Sequence[Target], fields: Sequence[str], table: CorpusTable) -> dict[str, Type]:
    types: dict[str, Type] = dict.fromkeys(["id", *fields], "string")
    for field in fields:
        for _level in range(table.depths.get(field, 0)):
            types[field] = {"list": types[field]}
    return types | {target.name: GOLD_TYPES[target.kind] for target in targets}


def parquet_name(file: str) -> str:
    return str(PurePosixPath(file).with_suffix(".parquet"))


def parquet_copy(
    lines: Iterable[bytes], *, targets: Sequence[Target], fields: Sequence[str], table: CorpusTable
) -> Iterator[bytes]:
    """The content of `parquet_name(file)`, from the lines of a split's JSON Lines file. What they withhold is null."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def arrow_type(type_: Type) -> Any:
        if isinstance(type_, list):
            return pa.struct([(member["name"], member["dtype"]) for member in type_])
        return pa.type_for_alias(type_) if isinstance(type_, str) else pa.list_(arrow_type(type_["list"]))

    types = column_types(targets, fields, table)
    schema = pa.schema([(name, arrow_type(type_)) for name, type_ in types.items()])

    def write(file: IO[bytes]) -> None:
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for rows in _row_groups(lines):
                columns = {name: [_fitted(row.get(name), type_) for row in rows] for name, type_ in types.items()}
                writer.write_table(pa.table(columns, schema=schema))

    return through_file(write)


def _row_groups(lines: Iterable[bytes]) -> Iterator[list[dict[str, Any]]]:
    rows, size = [], 0
    for line in lines:
        rows.append(orjson.loads(line))
        if (size := size + len(line)) > BYTES_PER_ROW_GROUP:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _fitted(value: Any, type_: Type) -> Any:
    """A field may hold any JSON: what is not text is written as JSON, and a lone text among lists becomes a list."""
    if value is None:
        return None
    if isinstance(type_, dict):
        return [_fitted(part, type_["list"]) for part in (value if isinstance(value, list) else [value])]
    return orjson.dumps(value).decode() if type_ == "string" and not isinstance(value, str) else value

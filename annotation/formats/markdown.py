"""Markdown in which whatever a user wrote stays text."""

import re
from collections.abc import Container, Iterable, Sequence

CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
MARKDOWN_MARKS = re.compile(r"([\\`*_\[\]<>|&~#$!])")
LIST_OR_RULE = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")


def printable(text: str) -> str:
    """Without the control characters by which a user's text could command a terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def markdown_text(text: str) -> str:
    """For a cell, a heading or the middle of a line."""
    return MARKDOWN_MARKS.sub(r"\\\1", one_line(text))


def markdown_paragraphs(text: str) -> str:
    """Blank lines part the paragraphs, and none of them turns into a list or a rule."""
    paragraphs = filter(None, map(markdown_text, re.split(r"\n\s*\n", text)))
    return "\n\n".join(LIST_OR_RULE.sub(r"\1\\", paragraph) for paragraph in paragraphs)


def markdown_table(columns: Sequence[str], rows: Iterable[Iterable[str]], text_columns: Container[int] = (0,)) -> str:
    """The columns at the places `text_columns` are set to the left, and the others to the right."""
    rule = [":--" if place in text_columns else "--:" for place in range(len(columns))]
    lines = [map(markdown_text, columns), rule, *(map(markdown_text, row) for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)

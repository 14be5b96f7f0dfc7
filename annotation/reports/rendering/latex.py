"""Tables and text as LaTeX, in which whatever a user wrote stays text."""

import unicodedata

import regex

from annotation.formats.markdown import one_line
from annotation.reports.sections.base import Section

LONGEST_FLOAT, WIDEST_AT_FULL_SIZE = 35, 80
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # which `\\` and ligatures would take for their own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "−": "$-$",
        "²": "$^2$",
        "\ufffd": "?",
    }
)
EMOJI = regex.compile(r"(?![©®])[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\ufe0f?\u20e3")


def latex_text(text: str) -> str:
    """LaTeX's usual fonts have no emoji: they are dropped beside words, and named where they stand alone."""
    graphemes = regex.findall(r"\X", one_line(text))
    has_words = any(each.isalnum() for each in graphemes)
    spelt = [
        each if not EMOJI.match(each) else "" if has_words else f" {unicodedata.name(each[0], '?').lower()} "
        for each in graphemes
    ]
    return one_line("".join(spelt)).translate(LATEX).replace("--", "-{}-")


def latex_table(section: Section, caption: str, label: str) -> str:
    """It needs the packages booktabs, graphicx and longtable."""
    alignment = "".join("l" if place in section.text_columns else "r" for place in range(len(section.columns)))
    head, *body = (
        " & ".join(map(latex_text, cells)) + r" \\" for cells in (section.columns, *(row.cells for row in section.rows))
    )
    described = rf"\caption{{{latex_text(caption)}}}\label{{tab:{label}}}"
    width = sum(
        3 + max(map(len, column)) for column in zip(section.columns, *(row.cells for row in section.rows), strict=True)
    )
    size = [r"\footnotesize\setlength{\tabcolsep}{3pt}"] * (width > WIDEST_AT_FULL_SIZE)
    if len(body) > LONGEST_FLOAT:
        rules = [r"\toprule", head, r"\midrule"]
        lines = ["{", *size, rf"\begin{{longtable}}{{{alignment}}}", described + r" \\", *rules, r"\endfirsthead"]
        lines += [*rules, r"\endhead", *body, r"\bottomrule", r"\end{longtable}", "}"]
    else:
        lines = [r"\begin{table}[htbp]", r"\centering", *size, rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head]
        lines += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}", described, r"\end{table}"]
        if size:  # never wider than the page, and never enlarged
            lines.insert(lines.index(size[0]) + 1, r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%")
            lines[lines.index(r"\end{tabular}")] += "}"
    return "\n".join(lines) + "\n"

"""The exports of other annotation tools."""

from collections.abc import Callable

from annotation.formats.reading.grid import Rows
from annotation.formats.tools.base import Conversion
from annotation.formats.tools.doccano import Doccano
from annotation.formats.tools.figure_eight import FigureEight
from annotation.formats.tools.label_studio import LabelStudio
from annotation.formats.tools.prodigy import Prodigy

TOOLS: tuple[type[Conversion], ...] = (LabelStudio, Prodigy, FigureEight, Doccano)


def recognise(raw: Callable[[], Rows], file_stem: str, *, as_items: bool) -> Conversion | None:
    first = next((row for _number, row in raw() if isinstance(row, dict)), {})
    return next((tool(file_stem) for tool in TOOLS if tool.matches(first, as_items=as_items)), None)

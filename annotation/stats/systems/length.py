"""The length of an output as a reader would count it."""

from typing import Literal

import regex

Unit = Literal["graphemes", "emoji", "characters", "words"]

GRAPHEME = regex.compile(r"\X")
# Digits, # and * are emoji only as keycaps. ©, ® and ™ are everyday punctuation unless a selector asks for the picture.
EMOJI = regex.compile(r"(?![©®™](?!\ufe0f))[\p{Extended_Pictographic}\p{Emoji_Presentation}]|[0-9#*]\ufe0f?\u20e3")


def output_length(text: str, unit: Unit) -> int:
    """Graphemes are those of Unicode UAX #29, so a joined sequence, flag, keycap or skin tone is one emoji.

    Characters are code points, and words are separated by white space.
    """
    if unit == "characters":
        return len(text)
    if unit == "words":
        return len(text.split())
    graphemes = GRAPHEME.findall(text)
    if unit == "graphemes":
        return len(graphemes)
    return sum(1 for grapheme in graphemes if EMOJI.search(grapheme))

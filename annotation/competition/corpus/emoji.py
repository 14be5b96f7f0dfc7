"""Finding whole emoji in a text, as Unicode Technical Standard 51 builds them, and taking them out."""

from itertools import pairwise

import regex

PICTURE = r"(?:[[\p{Emoji}&&\p{Extended_Pictographic}]--[©®™]]|[©®™]\ufe0f)"
TRAILING = r"[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*"
SEQUENCE = (
    r"\p{Regional_Indicator}{2}\ufe0f?|[0-9#*]\ufe0f?\u20e3|\p{Emoji_Modifier}|"
    rf"{PICTURE}{TRAILING}(?:\u200d{PICTURE}{TRAILING})*\u200d?"
)
# The look-ahead spares ordinary letters the alternatives.
EMOJI = regex.compile(rf"(?V1)(?=\p{{Emoji}})(?:{SEQUENCE})")
SELECTORS = dict.fromkeys([0xFE0E, 0xFE0F])
SELECTORS_AND_TONES = SELECTORS | dict.fromkeys(range(0x1F3FB, 0x1F400))


def base_form(emoji: str, *, keep_skin_tones: bool) -> str:
    return emoji.translate(SELECTORS if keep_skin_tones else SELECTORS_AND_TONES).rstrip("\u200d")


def only_emoji(text: str, *, keep_skin_tones: bool) -> tuple[str, str] | None:
    """The text's one distinct emoji and the text without it; None if it has none, or several."""
    found = {base_form(each, keep_skin_tones=keep_skin_tones) for each in EMOJI.findall(text)} - {""}
    if len(found) != 1:
        return None
    # One space is left in its place: none would join two words, and two would show where it stood.
    pieces = [piece for piece in (piece.strip(" ") for piece in EMOJI.split(text)) if piece]
    gaps = ["" if "\n" in (left[-1], right[0]) else " " for left, right in pairwise(pieces)]
    return found.pop(), "".join(piece + gap for piece, gap in zip(pieces, [*gaps, ""], strict=False)).strip()

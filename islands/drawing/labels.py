"""Break names into lines that fit a box. Widths are estimates, a little above those of Arial."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

LINE_HEIGHT = 15  # pixels, as are all sizes here, for a font of 12
_WIDEST, _MOST_LINES, _LAST_LINES = 170, 8, 3
_LEAST_ABREAST = 4.5  # texts, for which a narrow page must have room


class Box(NamedTuple):
    lines: list[str]
    width: float
    height: float


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def boxes_for(
    names: Iterable[object], footnotes: Mapping[int, str] = {}, page_width: float = math.inf
) -> list[Box]:
    """A very long name loses its middle, and gets a number if it then looks like another."""
    boxes, seen = list[Box](), Counter[tuple[str, ...]]()
    widest = min(_WIDEST, page_width / _LEAST_ABREAST)
    for lines in (wrapped(str(name), widest) for name in names):
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - _LAST_LINES - 1 : -_LAST_LINES] = ["…"]
        seen[tuple(lines)] += 1
        lines += [f"({count})"] if (count := seen[tuple(lines)]) > 1 else []
        lines += wrapped(f"({footnotes[len(boxes)]})", widest) if len(boxes) in footnotes else []
        boxes.append(Box(lines, max(map(text_width, lines)) + 16, LINE_HEIGHT * len(lines) + 9))
    return boxes


def wrapped(text: str, widest: float = _WIDEST) -> list[str]:
    """At spaces, hyphens and underscores, or anywhere in a word that is too long."""
    lines, used = [""], 0.0
    for word in re.findall(r"[^ _-]*[ _-]|[^ _-]+", " ".join(text.split())):
        for piece in word if text_width(word) > max(widest, _WIDEST) else [word]:
            if lines[-1] and used + text_width(piece.rstrip()) > widest and text_width(piece):
                lines, used = [*lines, ""], 0.0
            lines[-1], used = lines[-1] + piece, used + text_width(piece)
    return [line.strip() for line in lines]


def _letter_width(letter: str) -> float:
    if letter.isascii():
        narrow, wide = letter in " .,:;'!|()[]ijlftI-/", letter in "MWmw@%"
        return 4.0 if narrow else 11.5 if wide else 8.8 if letter.isupper() else 7.1
    if unicodedata.category(letter) in ("Mn", "Cf"):  # an accent or a joiner
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 12.5 if letter.isalnum() else 16
    return 10 if letter.isupper() or not letter.isalpha() else 8.2

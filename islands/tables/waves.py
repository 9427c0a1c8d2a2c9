"""A column for each wave of a study, such as stress_w1 and stress_w2. Their names give an order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from islands.tables.columns import Label

_UNITS = "w|wave|t|time|visit|wk|week|day|month|year|round"
_WORDS = {"baseline": 0, "before": 0, "pre": 0, "after": 1, "post": 1, "followup": 2}
_NAMES = [
    re.compile(rf"(?P<stem>.+?)[\W_]+(?P<unit>{_UNITS})[\W_]*(?P<wave>\d+)", re.IGNORECASE),
    re.compile(rf"(?P<unit>{_UNITS})[\W_]*(?P<wave>\d+)[\W_]+(?P<stem>.+)", re.IGNORECASE),
    re.compile(r"(?P<stem>.*[a-z])(?P<unit>W|T|Wave|Time)(?P<wave>\d+)"),
    re.compile(r"(?P<stem>.*[^\W\d_])[\W_]*(?P<unit>)(?P<wave>(19|20)\d\d)"),
    re.compile(rf"(?P<stem>(.+[\W_])?)(?P<unit>)(?P<wave>{'|'.join(_WORDS)})", re.IGNORECASE),
    re.compile(rf"(?P<unit>)(?P<wave>{'|'.join(_WORDS)})(?P<stem>test|[\W_].+)", re.IGNORECASE),
]
_NUMBERED = re.compile(r"(?P<stem>.*[^\W\d_])[\W_]*(?!(18|19|20)\d\d$)\d+")  # and not by a year


def tiers_by_wave(names: Iterable[Label]) -> list[list[str]]:
    """The columns of each wave, from first to last. There are none unless some stem has two."""
    by_unit: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    texts = list(map(str, names))
    numbered = {found["stem"] for found in map(_NUMBERED.fullmatch, texts) if found}
    for name in texts:
        if found := next(filter(None, (pattern.fullmatch(name) for pattern in _NAMES)), None):
            wave = found["wave"].lower()
            if wave.isdigit() and not found["unit"] and found["stem"] in numbered:
                continue  # gene_2001 is no year beside gene_17
            unit, number = ("words", _WORDS[wave]) if wave in _WORDS else (found["unit"], int(wave))
            by_unit[unit.lower()].append((number, found["stem"], name))
    stems = Counter(stem for _, stem, _ in by_unit["words"])  # a post_code has no pre_code
    by_unit["words"] = [column for column in by_unit["words"] if stems[column[1]] > 1]
    columns = max(by_unit.values(), key=len, default=[])
    if len({stem for _, stem, _ in columns}) == len(columns):
        return []
    tiers: dict[int, list[str]] = defaultdict(list)
    for wave, _, name in sorted(columns):
        tiers[wave].append(name)
    return list(tiers.values()) if len(tiers) > 1 else []

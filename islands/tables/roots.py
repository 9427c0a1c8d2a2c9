"""Columns whose names say that nothing else in a table causes them."""

import re
from collections.abc import Iterable

from islands.tables.columns import Label

_AGE = r"age([\W_]+(in[\W_]+)?(years?|yrs?|months?|weeks?|days?)\W*)?"
_NAME = re.compile(rf"{_AGE}|sex|gender|race|ethnicity|race[\W_]*e?th(nicity)?", re.IGNORECASE)


def roots_by_name(names: Iterable[Label]) -> list[str]:
    return [name for name in map(str, names) if _NAME.fullmatch(name.strip())]

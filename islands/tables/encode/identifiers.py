"""Columns that say who a row is about. The file must say so, by a name or by a known form."""

import re

import numpy as np

from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn
from islands.tables.columns import Column, narrowed
from islands.tables.encode.twins import truth_of

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|#")
_SEVERAL = 10  # values. Fewer codes of something unknown are more likely kinds than people
_BUNCHED = 1 / 3  # the middle half's share of the range: 1/2 if flat, and about 1/4 if bell-shaped

_SUBJECT = "patient|subject|subj|participant|respondent|proband|volunteer|person|individual"
_SOMEONE = (
    f"{_SUBJECT}|pat|pt|usubj|resp|user|customer|cust|client|student|pupil|employee|worker|donor"
    "|player|driver|rater|animal|chick|mouse|rat|rabbit|pig|dog|cow|sheep|monkey"
)
_OF_SOMEONE = "sub|case|record|study|member|child|infant|mother|household|family|hospital"
_MARK, _COUNT_OR_MARK = "id|idno|code|key|name|initials", "no|nr|num|number|#"
_NUMBER = f"{_MARK}|{_COUNT_OR_MARK}"

# These match the words of a name, run together and in lower case.
_ALWAYS = re.compile(
    rf"({_SOMEONE})({_NUMBER})|({_MARK})(of|ofthe)?({_SOMEONE})|({_OF_SOMEONE})id"
    r"|id(no|nr|num|number)?|identifier|u[uq]id|guid"
)
_PAST_TWO_VALUES = re.compile(  # which might be patients and controls
    rf"{_SUBJECT}|(first|last|full|given|family|sur|nick)?name|initials|seqn"
    rf"|(mrn|ssn|nhs|passport|socialsecurity|medicalrecord)({_NUMBER})?|(tele)?phone({_NUMBER})"
)
_WITH_SEVERAL_VALUES = re.compile(rf"({_OF_SOMEONE})({_NUMBER})")
_WHICH_OR_HOW_MANY = re.compile(rf"({_COUNT_OR_MARK})(of|ofthe)?({_SOMEONE})")
_UNLESS_COUNTS_OR_KINDS = re.compile(rf"({_SOMEONE})s?")

# These match one word.
_ID = re.compile("[hpsu]?id|identifier")
_CATEGORY = re.compile(  # whose id is a code, and no person's
    "treatment|arm|group|condition|class|category|type|level|status|stage|phase|visit|wave|sex"
    "|gender|race|ethnicity|party|region|country|state|site|center|centre|department|drug|dose"
    "|diagnosis"
)

_LABEL_OF_SOMEONE = re.compile(
    rf"(?i)({_SOMEONE}|id|mrn)[\W_]*\d+|p[\W_]*\d{{3,}}"
    r"|[^@\s]+@[^@\s]+\.\w+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{3}-\d\d-\d{4}"
)


def is_identifier(column: AnyColumn) -> bool:
    """Its numbers must have been read as numbers. A measurement is never one."""
    if not isinstance(column, Column) or not (labels := column.labels):
        return False
    if any(isinstance(label, float) for label in labels):
        return False
    words = words_of(column.name)
    name, has_several = "".join(words), len(labels) >= _SEVERAL
    if _ALWAYS.fullmatch(name):
        return True
    if is_yes_or_no(column):
        return False
    if _WHICH_OR_HOW_MANY.fullmatch(name) and not _may_be_counts(column):
        return True
    if len(labels) <= 2:
        return False
    if _PAST_TWO_VALUES.fullmatch(name) or (has_several and _WITH_SEVERAL_VALUES.fullmatch(name)):
        return True
    if has_several and any(map(_ID.fullmatch, words)):
        return len(labels) > MOST_STATES or not any(map(_CATEGORY.fullmatch, words))
    if _UNLESS_COUNTS_OR_KINDS.fullmatch(name) and _is_numbered(column):
        return True
    texts = (label for label in labels if isinstance(label, str))
    return sum(bool(_LABEL_OF_SOMEONE.fullmatch(text)) for text in texts) > 0.9 * len(labels)


def words_of(name: object) -> list[str]:
    return [word.lower() for word in _WORDS.findall(str(narrowed(str(name))))]


def is_yes_or_no(column: Column) -> bool:
    return all(
        str(label).lower() in ("yes", "no", "y", "n") or truth_of(label) in (0, 1)
        for label in column.labels
    )


def _is_numbered(column: Column) -> bool:
    """With codes such as S1, or with numbers from 1 up of which most have as many rows."""
    if not all(str(label).isdigit() for label in column.labels):
        return all(re.search(r"[^\W\d]\W*\d+$", str(label)) for label in column.labels)
    is_repeated = bool(column.frequencies().max() > 1)
    return is_repeated and _has_even_rows(column) and "0" not in map(str, column.labels)


def _may_be_counts(column: Column) -> bool:
    """Serial numbers have as many rows each, or are spread over their range. Counts bunch."""
    rows, is_even = column.frequencies().astype(int), _has_even_rows(column)
    if len(rows) < _SEVERAL:
        return not is_even
    if (is_even and rows.max() > 1) or not all(isinstance(x, int) for x in column.labels):
        return False
    numbers = np.repeat(np.array(column.labels, float), rows)
    least, low, high, most = np.quantile(numbers, [0, 0.25, 0.75, 1])
    return bool(high - low < _BUNCHED * (most - least))


def _has_even_rows(column: Column) -> bool:
    """Whether most of its labels have as many rows, as the subjects of a study do."""
    rows = column.frequencies()
    return bool(2 * np.sum(rows == rows.max()) > len(rows))

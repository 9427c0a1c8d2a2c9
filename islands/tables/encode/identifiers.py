"""Columns that say who a row is about. The file must say so, by a name or by a known form."""

import re

from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.sheet import AnyColumn
from islands.tables.columns import Column
from islands.tables.encode.twins import truth_of

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|#")
_SUBJECT = "patient|subject|subj|participant|respondent|proband|volunteer|person|individual"
_ANYONE = (
    f"{_SUBJECT}|pat|pt|sub|usubj|resp|user|customer|cust|client|student|pupil|employee|worker"
    "|member|child|infant|mother|donor|case|record|study|animal|mouse|rat|household|family"
)
_NUMBER = "id|no|nr|num|number|code|key|name|#"
# These match the words of a name, run together and in lower case.
_NAMES_ANYONE = re.compile(rf"({_ANYONE})({_NUMBER})|u[uq]?id|guid")
_NAMES_A_SUBJECT = re.compile(
    rf"{_SUBJECT}|(first|last|full|given|sur|nick)?name|initials|seqn"
    rf"|(mrn|ssn|nhs|passport|socialsecurity|medicalrecord)({_NUMBER})?|(tele)?phone({_NUMBER})"
)
_MAY_BE_AN_ID = re.compile(r"[ps]id")  # a few values of PID are parties
_CATEGORY = re.compile(  # whose id is a code, and no person's
    "treatment|arm|group|condition|class|category|type|level|status|stage|phase|visit|wave|sex"
    "|gender|race|ethnicity|party|region|country|state|site|center|centre|department"
)
_LABEL_OF_ANYONE = re.compile(
    rf"(?i)({_ANYONE}|id|mrn)[\W_]*\d+|p[\W_]*\d{{3,}}"
    r"|[^@\s]+@[^@\s]+\.\w+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{3}-\d\d-\d{4}"
)


def is_identifier(column: AnyColumn) -> bool:
    """However few values it has. Its numbers must have been read as numbers."""
    if not isinstance(column, Column) or not (labels := column.labels):
        return False
    if any(isinstance(label, float) for label in labels):
        return False
    words = [word.lower() for word in _WORDS.findall(str(column.name))]
    name, many = "".join(words), len(labels) > MOST_STATES
    if _NAMES_ANYONE.fullmatch(name) or words in (["id"], ["identifier"]):
        return True
    if _is_yes_or_no(column):
        return False
    if "id" in words or "identifier" in words:
        return many or not any(map(_CATEGORY.fullmatch, words))
    if len(labels) <= 2:  # such as patients and controls
        return False
    if _NAMES_A_SUBJECT.fullmatch(name) or (many and _MAY_BE_AN_ID.fullmatch(name)):
        return True
    texts = (label for label in labels if isinstance(label, str))
    return 2 * sum(bool(_LABEL_OF_ANYONE.fullmatch(text)) for text in texts) > len(labels)


def _is_yes_or_no(column: Column) -> bool:
    return all(
        str(label).lower() in ("yes", "no", "y", "n") or truth_of(label) in (0, 1)
        for label in column.labels
    )

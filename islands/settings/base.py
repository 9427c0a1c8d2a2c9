"""What all models of settings share: their base class, their field types and their errors."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from islands.errors import InputError, suggestion

Name = Annotated[str, BeforeValidator(lambda name: str(name).strip())]
NameList = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda names: [names] if isinstance(names, str | int | float) else names),
]
JoinedNames = Annotated[
    str,
    BeforeValidator(
        lambda names: (
            ",".join(map(str, names)) if isinstance(names, list | tuple) else str(names).strip()
        )
    ),
]
RowNumbers = Annotated[
    tuple[Annotated[int, Field(ge=0)], ...],
    BeforeValidator(lambda rows: str(rows).split(",") if isinstance(rows, str | int) else rows),
]
NamePairs = tuple[tuple[Name, Name], ...]
NameGroups = tuple[tuple[Name, ...], ...]
_OR_AUTO = {
    "arc_penalty": "a number from 0 to 1,000, or auto",
    "lags": "a whole number from 0 to 1,000, or auto",
    "smoothing": "a number from 0 to 1,000,000,000, or auto",
}
_ELSEWHERE = {  # what scikit-learn, bnlearn and pgmpy call our settings
    "random_state": "seed",
    **dict.fromkeys(("blacklist", "black_list", "forbidden_edges"), "forbid"),
    **dict.fromkeys(("whitelist", "white_list", "fixed_edges", "required_edges"), "require"),
    **dict.fromkeys(("maxp", "max_indegree"), "max_parents"),
    "n_jobs": "islands",
    "scoring_method": "score",
}
_HOW: dict[str | None, str] = {"islands": ', and `islands="auto"` has one on every core'}
_SHAPES: dict[Any, str] = {
    NamePairs: "a list of (from, to) pairs",
    NameGroups: "a list of lists of names",
}


def without_unset(values: Mapping[str, Any]) -> dict[str, Any]:
    """Wherever a user gives settings, None means unset."""
    return {name: value for name, value in values.items() if value is not None}


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            ours = _ELSEWHERE.get(name)
            hint = f"Here that is `{ours}=`{_HOW.get(ours, '')}." if ours in known else ""
            raise InputError(f"There is no setting {name!r}. {hint or suggestion(name, known)}")


class Settings(BaseModel):
    """A checked group of fixed settings. Their docstrings are what help and the reference show."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    section: ClassVar[str] = "Settings"  # the heading of a model's own fields, in help and docs

    @classmethod
    def check(cls, values: Mapping[str, Any]) -> Self:
        """Make the model from what a user gave. A mistake raises an InputError that names it."""
        refuse_unknown(without_unset(values), cls.model_fields)
        return cls.pick(values)

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """As `check`, but names that belong to other models are passed over."""
        own = {name: value for name, value in values.items() if name in cls.model_fields}
        try:
            return cls.model_validate(without_unset(own))
        except ValidationError as error:
            first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not first["loc"]:
            raise InputError(f"{message}.")
        name = str(first["loc"][0])
        if shape := _SHAPES.get(cls.model_fields[name].annotation) or _OR_AUTO.get(name):
            message = f"should be {shape}"
        raise InputError(f"{name} {message}; got {first['input']!r}.")

"""What the pydantic models of options share: their base, their field types and their errors."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from islands.errors import InputError, suggestion

Name = Annotated[str, BeforeValidator(lambda name: str(name).strip())]
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda names: [names] if isinstance(names, str | int | float) else names),
]
Arcs = tuple[tuple[Name, Name], ...]
_SHAPES: dict[Any, str] = {
    Arcs: "a list of (from, to) pairs",
    tuple[tuple[Name, ...], ...]: "a list of lists of names",
}


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    section: ClassVar[str] = "Settings"  # the heading of a model's own fields, in help and docs

    @classmethod
    def check(cls, values: Mapping[str, Any]) -> Self:
        """From what a user gave, where None means unset."""
        given = {name: value for name, value in values.items() if value is not None}
        for name in given.keys() - cls.model_fields.keys():
            raise InputError(f"There is no setting {name!r}. {suggestion(name, cls.model_fields)}")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not first["loc"]:
            raise InputError(f"{message}.")
        name = str(first["loc"][0])
        if shape := _SHAPES.get(cls.model_fields[name].annotation):
            message = f"should be {shape}"
        raise InputError(f"{name} {message}; got {first['input']!r}.")

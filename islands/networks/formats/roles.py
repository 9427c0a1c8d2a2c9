"""The attributes by which a file says that a variable is latent, or stands for selection."""

from collections.abc import Mapping

from islands.errors import InputError

LATENT = ("latent", "l", "unobserved", "u")  # dagitty's spellings
SELECTED = ("selected", "s")
_YES, _NO = ("1", "true", "yes"), ("0", "false", "no")


def says_yes(attributes: Mapping[str, str], keys: tuple[str, ...]) -> bool:
    return any(attributes.get(key, "").strip().lower() in _YES for key in keys)


def says_latent(attributes: Mapping[str, str]) -> bool:
    """For formats that leave attributes to their users, of whom DoWhy writes observed=no."""
    return says_yes(attributes, LATENT) or attributes.get("observed", "").strip().lower() in _NO


def selection_error(name: str) -> InputError:
    return InputError(
        f"{name!r} stands for selection bias, which is not modelled. If it did not decide which "
        "cases are in the table, write it as an ordinary variable."
    )

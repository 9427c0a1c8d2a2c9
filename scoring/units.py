"""Scores are fixed-point integers, so that sums are exact in any order and equivalent DAGs tie."""

from scoring.scores import SCORES

_FLOOR = 1 << 61
# Added to the variance of each standardised column, so that collinear ones score finitely.
RIDGE = 1e-10


def fixed_point_unit(variables: int, row_count: int) -> float:
    """Steps per nat: the finest power of two at which any network's likelihood fits in 64 bits."""
    return float(2 ** min(32, 58 - (32 * variables * row_count).bit_length()))


def linear_unit(arities: list[int], row_count: int) -> float:
    """The same where variables are continuous, and extreme units can add 256 nats to a cell."""
    return fixed_point_unit(8 * sum(arity or 1 for arity in arities), row_count)


def family_floor(variables: int) -> int:
    """No family scores lower than this, so that a network's sum cannot overflow."""
    return -_FLOOR // variables


def least_usable(best: int, variables: int) -> int:
    """A network that scores this or less, far below the best, has a family at the floor."""
    return best + family_floor(variables) // 2


def max_parameters(variables: int, row_count: int) -> float:
    """The free parameters that one family can have under any score, and stay above the floor."""
    dearest = max(score.price(row_count) for score in SCORES.values())
    price = fixed_point_unit(variables, row_count) * dearest
    return _FLOOR / variables / 2 / price


def index_type(variables: int) -> str:
    """The type of numpy in which parents are held."""
    return "uint16" if variables < 1 << 16 else "uint32"

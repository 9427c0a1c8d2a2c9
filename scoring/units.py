"""Scores are fixed-point integers, so that sums are exact in any order and equivalent DAGs tie."""

from scoring.scores import SCORES

_FLOOR = 1 << 61


def fixed_point_unit(variables: int, row_count: int) -> float:
    """Steps per nat: the finest power of two at which any network's likelihood fits in 64 bits."""
    return float(2 ** min(32, 58 - (32 * variables * row_count).bit_length()))


def family_floor(variables: int) -> int:
    """No family scores lower than this, so that a network's sum cannot overflow."""
    return -_FLOOR // variables


def max_parameters(variables: int, row_count: int) -> float:
    """The free parameters that one family can have under any score, and stay above the floor."""
    dearest = max(score.price(row_count) for score in SCORES.values())
    price = fixed_point_unit(variables, row_count) * dearest
    return _FLOOR / variables / 2 / price

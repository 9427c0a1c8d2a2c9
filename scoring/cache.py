"""A bounded cache of family scores that threads share without a lock.

A slot holds (key XOR score, score). A slot torn by two writers matches no key, so it is a miss.
"""

import numpy as np

from scoring.jit import Array, inline, sparse_zeros

MISS = -(2**63)  # below every score
_SLOT_BYTES = 16


def new_cache(max_bytes: int) -> Array:
    slots = max(max_bytes // _SLOT_BYTES, 1)
    return sparse_zeros((1 << (slots.bit_length() - 1), 2), np.int64)


@inline
def recall(cache: Array, key: int) -> int:
    slot = key & (len(cache) - 1)
    score = cache[slot, 1]
    return score if cache[slot, 0] ^ score == key else MISS


@inline
def remember(cache: Array, key: int, score: int) -> None:
    slot = key & (len(cache) - 1)
    cache[slot, 0], cache[slot, 1] = key ^ score, score

"""Random numbers for kernels. A stream is one integer in an array, so it checkpoints as data."""

import numpy as np

from scoring.jit import Array, helper, inline, kernel
from scoring.primitives import mix


def island_stream(seed: int, island: int) -> Array:
    """SplitMix64, seeded by the island's own child of the seed."""
    return np.random.SeedSequence(seed, spawn_key=(island,)).generate_state(1, np.uint64)


def seeded_permutation(count: int, *seeds: int) -> Array:
    """Unlike a numpy Generator's, it is the same under every numpy version."""
    return np.argsort(np.random.SeedSequence(seeds).generate_state(count), kind="stable")


@inline
def uniform(stream: Array) -> float:
    """In [0, 1)."""
    stream[0] += np.uint64(1)
    return (mix(stream[0]) & (2**53 - 1)) * 2.0**-53


@inline
def below(stream: Array, count: int) -> int:
    return int(uniform(stream) * count)


@kernel
def draw_uniform(stream: Array) -> float:
    return uniform(stream)


@helper
def shuffle(stream: Array, items: Array) -> None:
    for place in range(1, len(items)):
        other = below(stream, place + 1)
        items[place], items[other] = items[other], items[place]

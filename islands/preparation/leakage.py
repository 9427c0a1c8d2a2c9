"""The partial correlation that roughly measured variables leave between their neighbours.

Take a chain x - z - y, in which the columns that stand for z miss a share of it: its `blur`. That
is measurement error, so to hold z fixed does not quite part x from y. To first order, what is left
is blur(z) * r(x, z) * r(z, y), where r is a correlation. Leaks through several variables have signs
of their own, so their squares add.

With many rows a leak would pass for an arc. So the score charges for it, and `check` allows for it.
"""

import numpy as np

from islands.stats.arrays import Codes, Floats

_MARGIN = 2.5  # since a family's other parents leave less variance, beside which a leak is larger
_MOST_LEAK = 0.3  # a stronger partial correlation is never put down to blur


def leak(squares: Codes) -> Floats:
    """From the sum over z of (blur(z) * r(x, z) * r(z, y)) squared."""
    return np.asarray(np.minimum(_MARGIN * np.sqrt(squares), _MOST_LEAK))

"""Networks that have continuous variables, with or without discrete ones beside them.

In here a variable with a rank transform is always on its normal scale. `MixedDistribution` converts
from the user's units, and `Mixture` converts answers back.
"""

"""Learn Bayesian networks from tables with an island-model evolutionary search.

The names in `__all__` are the public API. They load on first use, so that an actor starts fast.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Libraries that are slow to import, and that most commands never need. They load on first use."""

import importlib
from typing import TYPE_CHECKING, Any


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)


if TYPE_CHECKING:
    import pandas as pd
else:
    pd = _OnFirstUse("pandas")

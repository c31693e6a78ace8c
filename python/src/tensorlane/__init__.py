"""TFRecord and Lance for PySpark, and training from Lance tables."""

import importlib
from types import ModuleType

from tensorlane._installation import SetupError
from tensorlane._session import configure
from tensorlane._table import LanceTable

__all__ = ["LanceTable", "SetupError", "configure"]


def __getattr__(name: str) -> ModuleType:
    # These take seconds to load, and need their extras.
    if name in ("tensorflow", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

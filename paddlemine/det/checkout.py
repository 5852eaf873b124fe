"""Importing this module loads PaddleDetection, quietly, after the one repair that must come first.

A newer checkout imports imgaug at the top, for its lane detector alone, and imgaug cannot load on NumPy 2.
"""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn
from unittest import mock

MODULES = ("", ".augmenters", ".augmentables", ".augmentables.lines", ".augmentables.segmaps")


class _Absent(ModuleType):
    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)

        def refuse(*arguments: Any, **settings: Any) -> NoReturn:
            raise ImportError(f"{self.__name__}.{name} needs imgaug, which is not installed or does not load")

        return refuse


def _repair() -> None:
    found = importlib.util.find_spec("ppdet")
    if found and found.origin and (Path(found.origin).parent / "data" / "culane_utils.py").is_file():
        try:
            importlib.import_module("imgaug")
        except (ImportError, AttributeError):
            sys.modules.update({f"imgaug{name}": _Absent(f"imgaug{name}") for name in MODULES})


_repair()
# It asks for packages that only its trackers need. Its loggers keep `sys.stdout`, so that must stay as it is.
with mock.patch("builtins.print"):
    importlib.import_module("ppdet")

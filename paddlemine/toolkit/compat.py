"""What all three toolkits share: one fault on Paddle 3, and PaddleClas's networks."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from paddle.inference import Config


@cache
def repair_deploy_scripts() -> None:
    """They always ask for a memory pass, with which Paddle 3 refuses a `.json` model. It stays for the old format."""
    stock = Config.enable_memory_optim

    def enable_memory_optim(config: Config, *arguments: bool) -> None:
        if not config.prog_file().endswith(".json"):
            stock(config, *arguments)

    Config.enable_memory_optim = enable_memory_optim


def clas_networks() -> ModuleType:
    """PaddleClas's `arch` module, from which the other two toolkits borrow backbones.

    A checkout on the path hides the package `paddleclas` behind its file `paddleclas.py`, which cannot load alone.
    Its deploy scripts import that package, so give them the checkout under that name, as installing it would.
    """
    found = importlib.util.find_spec("paddleclas")
    if found and found.origin and found.submodule_search_locations is None:
        spec = importlib.util.spec_from_file_location("paddleclas", Path(found.origin).with_name("__init__.py"))
        assert spec and spec.loader
        sys.modules["paddleclas"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["paddleclas"])
    return importlib.import_module("paddleclas.ppcls.arch")

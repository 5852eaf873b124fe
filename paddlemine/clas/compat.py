"""Loading PaddleClas, whose wheel has the networks and whose checkout adds the trainer, and the repairs it needs."""

import importlib
import importlib.util
import logging
from types import ModuleType, SimpleNamespace

from paddlemine.toolkit.compat import clas_networks, repair_deploy_scripts


def has_engine() -> bool:
    """Whether a checkout is importable. Only there is `ppcls` a top-level package."""
    return importlib.util.find_spec("ppcls") is not None


def load_toolkit() -> list[ModuleType]:
    """The `arch` modules of PaddleClas, repaired. The one that training uses comes first."""
    archs = [clas_networks()]
    repair_deploy_scripts()
    if has_engine():
        archs.insert(0, importlib.import_module("ppcls.arch"))
        _keep_the_last_batch()
        # Both copies of the toolkit give the one logger a handler, which would print each line twice.
        logging.getLogger("ppcls").handlers.clear()
        importlib.import_module("ppcls.utils.logger").init_logger()
    return archs


def _keep_the_last_batch() -> None:
    """On Windows the engine skips each split's last batch: its score is wrong, and a set of one batch never trains."""
    for name in ("ppcls.engine.engine", "ppcls.engine.evaluation.classification"):
        vars(importlib.import_module(name))["platform"] = SimpleNamespace(system=lambda: "")

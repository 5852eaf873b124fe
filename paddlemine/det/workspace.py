"""PaddleDetection keeps one config for the whole process. Here a config is in force for one block of code."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import paddle
from ppdet.core.config.schema import SchemaDict
from ppdet.core.workspace import global_config, merge_config

from paddlemine.toolkit.interface import Config


@contextmanager
def applied(config: Config) -> Iterator[Any]:
    """Yield the toolkit's table with `config` alone in it, then put back what it held."""
    before = dict(global_config)
    global_config.clear()
    for name, schema in before.items():
        if isinstance(schema, SchemaDict):
            global_config[name] = schema.copy()
            global_config[name].clear()
    try:
        merge_config(copy.deepcopy(config))
        # An optimiser's state is saved under Paddle's running numbers, which must be the same after a resume.
        with paddle.utils.unique_name.guard():
            yield global_config
    finally:
        global_config.clear()
        global_config.update(before)

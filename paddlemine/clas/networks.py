"""Building the network that a config's `Arch` names: ours, or any of PaddleClas's."""

import inspect

import paddle
from paddle.nn import Layer

from paddlemine.clas import ARCHS
from paddlemine.clas.checks import named_arguments
from paddlemine.clas.schema import Arch
from paddlemine.common.errors import InputError


def build(arch: Arch) -> Layer:
    """With random weights. Optimiser state is saved by tensor name, so the names must not depend on earlier builds."""
    with paddle.utils.unique_name.guard():
        return getattr(ARCHS[0], arch.name)(class_num=arch.class_num, **arch.options)


def check_network(arch: Arch, where: str) -> None:
    factory = getattr(ARCHS[0], arch.name, None)
    if not callable(factory):
        raise InputError(where, f"Arch.name: there is no network {arch.name}.", "Use FlowNet, or one of PaddleClas's.")
    remedy = f"Correct Arch. {arch.name} takes: {', '.join(inspect.signature(factory).parameters)}."
    try:
        network = build(arch)
    except (TypeError, ValueError, AssertionError) as error:
        raise InputError(where, f"Arch cannot be built: {error}.", remedy) from None
    if unknown := sorted(arch.options.keys() - named_arguments(factory) - named_arguments(type(network))):
        raise InputError(where, f"Arch.{', Arch.'.join(unknown)}: unknown key.", remedy)

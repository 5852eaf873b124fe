"""What our segmenters share: coarse logits for the runtime, and transfer of the encoder."""

from collections.abc import Mapping
from typing import Any

from paddle import Tensor, nn

from paddlemine.nn.conv import ConvBNReLU
from paddlemine.nn.muon import as_output
from paddlemine.nn.ops import resize_like
from paddlemine.toolkit.weights import Arrays, transfer


def transfer_encoder(network: nn.Layer, source: str) -> None:
    """Load the encoder alone, from a file of the encoder or of a whole segmenter. The decoder stays random."""
    nested = [layer for name, layer in network.named_sublayers() if name.rpartition(".")[2] == "backbone"]
    encoder = nested[-1] if nested else network

    def rename(arrays: Arrays) -> Arrays:
        inner = {key.rpartition("backbone.")[2]: value for key, value in arrays.items() if "backbone." in key}
        return getattr(encoder, "adapt", dict)(inner or arrays)

    transfer(encoder, source, rename)


class Head(nn.Sequential):
    def __init__(self, in_channels: int, channels: int, classes: int, bias: bool, kernel_size: int = 3) -> None:
        super().__init__(
            ConvBNReLU(in_channels, channels, kernel_size, bias=bias),
            as_output(nn.Conv2D(channels, classes, 1, bias_attr=None if bias else False)),
        )


class Segmenter(nn.Layer):
    """A subclass gives `logits`. With `coarse_training`, the losses get them as they are, which our own can take."""

    @classmethod
    def size_divisor(cls, settings: Mapping[str, Any]) -> int:
        """What each side of the input must divide by, for a network built with `settings`."""
        return 32

    def __init__(self, coarse_training: bool) -> None:
        super().__init__()
        self.coarse_training = coarse_training

    def start_from(self, encoder_weights: str | None) -> None:
        if encoder_weights:
            transfer_encoder(self, encoder_weights)

    def logits(self, x: Tensor) -> list[Tensor]:
        """(N, classes, H / stride, W / stride) for each head, the main one first; that one alone in evaluation."""
        raise NotImplementedError

    def forward(self, x: Tensor) -> list[Tensor]:
        logits = self.logits(x)
        return logits if self.training and self.coarse_training else [resize_like(each, x) for each in logits]

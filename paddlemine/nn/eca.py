"""ECA: Wang et al., "ECA-Net: Efficient Channel Attention for Deep Convolutional Neural Networks", 2020."""

from paddle import Tensor, nn

from paddlemine.nn.ops import global_mean


class ECA(nn.Layer):
    """A gate for each channel from the means of its neighbours. (N, C, H, W) in and out.

    The paper derives the kernel size from the channel count; here it is stated.
    """

    def __init__(self, channels: int, kernel_size: int = 3) -> None:
        super().__init__()
        if kernel_size < 1 or kernel_size % 2 == 0:
            raise ValueError(f"a kernel size must be odd and positive, not {kernel_size}")
        self.channels = channels
        start = nn.initializer.Uniform(-(kernel_size**-0.5), kernel_size**-0.5)
        # Not Conv1D, which reshapes its kernel inside the graph: INT8 calibration cannot read that.
        self.conv = nn.Conv2D(1, 1, (1, kernel_size), padding=(0, kernel_size // 2), weight_attr=start, bias_attr=False)

    def logits(self, pooled: Tensor) -> Tensor:
        """The 1-D convolution along the channels, before the sigmoid. (N, C, 1, 1) in and out."""
        return self.conv(pooled.reshape([-1, 1, 1, self.channels])).reshape([-1, self.channels, 1, 1])

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.sigmoid(self.logits(global_mean(x)))

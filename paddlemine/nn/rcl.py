"""The recurrent convolutional layer: Liang and Hu, "Recurrent Convolutional Neural Network for Object Recognition"."""

from paddle import Tensor, nn

from paddlemine.nn.conv import BatchNorm


class RCL(nn.Layer):
    """One feed-forward convolution, then `steps` passes of one shared recurrent convolution."""

    def __init__(self, in_channels: int, out_channels: int, steps: int = 2) -> None:
        super().__init__()
        self.feed = nn.Conv2D(in_channels, out_channels, 3, padding=1, bias_attr=False)
        self.recur = nn.Conv2D(out_channels, out_channels, 3, padding=1, bias_attr=False)
        # A norm for each step: shared running statistics would mix the steps' distributions at inference.
        self.norms = nn.LayerList([BatchNorm(out_channels) for _ in range(steps + 1)])

    def forward(self, x: Tensor) -> Tensor:
        fed = self.feed(x)
        state = nn.functional.relu(self.norms[0](fed))
        for step in range(1, len(self.norms)):
            state = nn.functional.relu(self.norms[step](fed + self.recur(state)))
        return state

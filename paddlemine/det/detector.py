"""The detector: backbone, neck and head as one PaddleDetection architecture."""

from typing import Any

import numpy as np
import paddle
from paddle import Tensor
from ppdet.core.workspace import create, register
from ppdet.modeling.architectures.meta_arch import BaseArch

from paddlemine.det.assigner import Truth
from paddlemine.runtime.det.boxes import areas


@register
class ObstacleYOLO(BaseArch):
    """The backbone learns nothing for the first `frozen_epochs`. The stock export needs "YOLO" in the name."""

    __category__ = "architecture"
    __inject__ = ("nms",)

    def __init__(
        self,
        backbone: Any = "AttendedBackbone",
        neck: Any = "WeightFreeBiFPN",
        head: Any = "AnchorHead",
        nms: Any = "MultiClassNMS",
        frozen_epochs: int = 0,
    ) -> None:
        super().__init__()
        self.backbone, self.neck, self.head, self.nms, self.frozen_epochs = backbone, neck, head, nms, frozen_epochs

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> dict[str, Any]:
        backbone = create(config["backbone"])
        neck = create(config["neck"], input_shape=backbone.out_shape)
        return {"backbone": backbone, "neck": neck, "head": create(config["head"], input_shape=neck.out_shape)}

    def raw(self, image: Tensor) -> Tensor:
        """Normalised RGB (N, 3, H, W) to the logits (N, K, P) that `runtime.det.layout` describes."""
        return self.head(self.neck(self.backbone({"image": image})))

    def get_loss(self) -> dict[str, Tensor]:
        # A parameter that is frozen when the optimiser is built never enters it, so freeze here.
        frozen = self.inputs.get("epoch_id", 0) < self.frozen_epochs
        for name, parameter in self.backbone.body.named_parameters() if self.frozen_epochs else ():
            parameter.stop_gradient = frozen or name.endswith(("._mean", "._variance"))
        image, boxes = self.inputs["image"], self.inputs["gt_bbox"].numpy()
        frames, rows = np.nonzero(areas(boxes) > 0)  # padding has no area
        truth = Truth(frames, boxes[frames, rows], self.inputs["gt_class"].numpy()[frames, rows, 0])
        logits = self.raw(image)
        with paddle.amp.auto_cast(enable=False):
            losses = self.head.loss(logits.astype("float32").transpose([0, 2, 1]), truth, tuple(image.shape[2:]))
            return {"loss": sum(losses.values()), **losses}

    def detect(self, image: Tensor, im_shape: Tensor, scale_factor: Tensor) -> tuple[Tensor, Tensor]:
        """What the stock tools read: rows of class, score and corners in the frame's pixels, and each frame's count."""
        logits = self.raw(image).astype("float32").transpose([0, 2, 1])
        content, scale = (paddle.concat([hw[:, 1:], hw[:, :1]] * 2, 1).unsqueeze(1) for hw in (im_shape, scale_factor))
        boxes = paddle.minimum(self.head.decode(logits, tuple(image.shape[2:])).clip(0), content) / scale
        in_frame = paddle.logical_and(boxes[..., 2:3] > boxes[..., :1], boxes[..., 3:] > boxes[..., 1:2])
        rows, counts, _ = self.nms(boxes, (self.head.scores(logits) * in_frame.astype("float32")).transpose([0, 2, 1]))
        return rows, counts

    def get_pred(self) -> dict[str, Tensor]:
        rows, counts = self.detect(self.inputs["image"], self.inputs["im_shape"], self.inputs["scale_factor"])
        return {"bbox": rows, "bbox_num": counts}

"""What PaddleDetection needs in order to run on Paddle 3. Each repair is made only in a version that has its fault."""

import inspect
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any
from unittest import mock

import paddle
from ppdet.engine import trainer
from ppdet.modeling import ops
from ppdet.modeling.architectures import FasterRCNN
from ppdet.modeling.assigners import ATSSAssigner
from ppdet.modeling.losses import SSDLoss
from ppdet.modeling.post_process import BBoxPostProcess
from ppdet.modeling.proposal_generator import RPNHead
from ppdet.modeling.proposal_generator.target_layer import BBoxAssigner

from paddlemine.toolkit.compat import repair_deploy_scripts


def _with_full_graph(stock: Callable[..., Any]) -> Callable[..., Any]:
    """Paddle 3 traces piecemeal by default, and then has no program to export."""

    @wraps(stock)
    def call(*arguments: Any, **settings: Any) -> Any:
        with mock.patch.object(paddle.jit, "to_static", partial(paddle.jit.to_static, full_graph=True)):
            return stock(*arguments, **settings)

    return call


def _used_inputs(input_spec: list[dict[str, Any]], program: Any, targets: Any) -> list[dict[str, Any]]:
    """The stock function reads programs of the old kind, or, in later checkouts, calls `insert` on a set."""
    used = {op.attrs()["name"] for op in program.global_block().ops if op.name() == "pd_op.data"}
    return [{name: spec for name, spec in input_spec[0].items() if name in used}]


def _with_wide_labels(stock: Callable[..., Any]) -> Callable[..., Any]:
    """It adds indices of the labels' type, int32, to int64 ones."""

    @wraps(stock)
    def forward(self: Any, anchors: Any, counts: Any, labels: paddle.Tensor, *arguments: Any, **settings: Any) -> Any:
        return stock(self, anchors, counts, labels.astype("int64"), *arguments, **settings)

    return forward


def _with_any_rank(stock: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Faster R-CNN hands `paddle.<name>` single numbers, which in Paddle 3 have no axis to be joined along."""
    join = getattr(paddle, name)

    def lifted(tensors: list[paddle.Tensor], *arguments: Any, **settings: Any) -> paddle.Tensor:
        return join([each if each.ndim else each.reshape([1]) for each in tensors], *arguments, **settings)

    @wraps(stock)
    def call(*arguments: Any, **settings: Any) -> Any:
        with mock.patch.object(paddle, name, lifted):
            return stock(*arguments, **settings)

    return call


def _hard_examples(
    self: Any, conf_loss: paddle.Tensor, labels: paddle.Tensor, background: int, mine_neg_ratio: float = 0.01
) -> paddle.Tensor:
    """SSD's positives, and a multiple of their count of the worst negatives. The stock one compares int with float."""
    positive = (labels != background).astype(conf_loss.dtype)
    ranks = (conf_loss.detach() * (1 - positive)).argsort(1, descending=True).argsort(1).astype(conf_loss.dtype)
    wanted = positive.sum(1, keepdim=True) * self.neg_pos_ratio
    wanted = paddle.where(wanted > 0, wanted, paddle.full_like(wanted, mine_neg_ratio * labels.shape[1]))
    return paddle.logical_or(ranks < wanted, positive > 0)


def _multiclass_nms(
    bboxes: paddle.Tensor,
    scores: paddle.Tensor,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = -1,
    return_index: bool = False,
    rois_num: paddle.Tensor | None = None,
    **_: Any,
) -> tuple[Any, Any, Any]:
    """The stock function can add its operator only to a program of the old kind."""
    settings = score_threshold, nms_top_k, keep_top_k, nms_threshold, normalized, nms_eta, background_label
    rows, index, counts = paddle._C_ops.multiclass_nms3(bboxes, scores, rois_num, *settings)
    return rows, counts, index if return_index else None


@cache
def repair() -> None:
    trace = trainer.Trainer._get_infer_cfg_and_input_spec
    if "full_graph" not in inspect.getsource(trace):
        trainer.Trainer._get_infer_cfg_and_input_spec = _with_full_graph(trace)
    pruning = inspect.getsource(trainer._prune_input_spec)
    if "pd_op.data" not in pruning or ".insert(" in pruning:
        trainer._prune_input_spec = _used_inputs
    if "pir" not in inspect.getsource(ops.multiclass_nms):
        ops.multiclass_nms = _multiclass_nms
    if "assigned_gt_index + batch_ind * num_max_boxes" in inspect.getsource(ATSSAssigner):
        ATSSAssigner.forward = _with_wide_labels(ATSSAssigner.forward)
    if "(idx_rank < num_negs)" in inspect.getsource(SSDLoss._mine_hard_example):
        SSDLoss._mine_hard_example = _hard_examples
    if "(topk_rois)[0])" in inspect.getsource(RPNHead._gen_proposal):
        for owner, method in [(RPNHead, "_gen_proposal"), (BBoxAssigner, "__call__"), (BBoxPostProcess, "get_pred")]:
            setattr(owner, method, _with_any_rank(getattr(owner, method), "concat"))
        FasterRCNN.get_loss = _with_any_rank(FasterRCNN.get_loss, "add_n")
    repair_deploy_scripts()

# Li et al., "Obstacle detection on mining roads based on multi-scale feature fusion and attention mechanism", 2024.
_BASE_: [_base.yml]
pretrain_weights: https://paddledet.bj.bcebos.com/models/yolox_s_300e_coco.pdparams

ObstacleYOLO:
  frozen_epochs: 20
AttendedBackbone:
  body: CSPDarkNet
CSPDarkNet:
  arch: P5
  depth_mult: 0.33
  width_mult: 0.5
  return_idx: [1, 2, 3, 4]
WeightFreeBiFPN:
  widths: [128, 128, 256, 512]
  lateral: [128, 256, 256]
  top_down: [256, 256]
  skips: true
  ssh: true
AnchorHead:
  anchors:
    - [[5, 6], [8, 14], [15, 11]]
    - [[10, 13], [16, 30], [33, 23]]
    - [[30, 61], [62, 45], [59, 119]]
    - [[116, 90], [156, 198], [373, 326]]
  box_loss: SIoU  # or CIoU
  score_loss: QFL  # or BCE
  object_gain: 4.0  # QFL is smaller than BCE, whose gains are 1 and 0.5
  class_gain: 2.0

epoch: 300
snapshot_epoch: 10
find_unused_parameters: true  # the frozen backbone's, on several cards
LearningRate:
  base_lr: 0.01
  schedulers:
    - {name: StagedLinearDecay, epochs: 300, frozen_epochs: 20, frozen_factor: 0.125, warmup_epochs: 3, final: 0.01}
OptimizerBuilder:
  optimizer: {type: Momentum, momentum: 0.937, use_nesterov: true}
  regularizer: {type: L2, factor: 0.0005}
  clip_grad_by_norm: 10
TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [640, 640], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - NormalizeImage: {mean: [0, 0, 0], std: [1, 1, 1], is_scale: true, norm_type: none}
    - Permute: {}
  batch_size: 16
  mosaic_epoch: 300

# The paper's SimAM, Bi-FPN, SSH, QFL and SIoU, sized for an industrial PC.
_BASE_: [_base.yml]

AttendedBackbone:
  body: EdgeResNet
EdgeResNet:
  stem: [16, 32]
  widths: [48, 96, 128]
  depths: [1, 2, 2]
WeightFreeBiFPN:
  block: plain
  widths: [32, 64, 96]
  lateral: [32, 64]
  top_down: [64]
AnchorHead:
  anchors:
    - [[10, 13], [16, 30], [33, 23]]
    - [[30, 61], [62, 45], [59, 119]]
    - [[116, 90], [156, 198], [373, 326]]
  box_loss: SIoU
  score_loss: QFL
  object_gain: 30.0
  class_gain: 10.0
MultiClassNMS:
  nms_threshold: 0.5

epoch: 100
snapshot_epoch: 10
LearningRate:
  base_lr: 0.008
  schedulers:
    - {name: StagedLinearDecay, epochs: 100, warmup_epochs: 2, final: 0.02}
OptimizerBuilder:
  optimizer: {type: MuonAdamW, decay: 0.1}
  regularizer: null
TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [640, 640], scale: [0.6, 1.3], aspect: 1.3, mosaic: 0.5}
    - JitterHSV: {saturation: 0.4, value: 0.3}
    - NormalizeImage: {mean: [0, 0, 0], std: [1, 1, 1], is_scale: true, norm_type: none}
    - Permute: {}
  batch_size: 8
  mosaic_epoch: 85

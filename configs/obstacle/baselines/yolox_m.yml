# PaddleDetection's YOLOX-m, with obstacle/paper's augmentation and schedule.
_BASE_: [../paper.yml]
architecture: YOLOX
pretrain_weights: https://paddledet.bj.bcebos.com/models/yolox_m_300e_coco.pdparams

YOLOX: {backbone: CSPDarkNet, neck: YOLOCSPPAN, head: YOLOXHead}
CSPDarkNet: {arch: X, depth_mult: 0.67, width_mult: 0.75, return_idx: [2, 3, 4]}
YOLOCSPPAN: {depth_mult: 0.67}
YOLOXHead:
  width_mult: 0.75
  l1_epoch: 285
  assigner: {name: SimOTAAssigner, use_vfl: false}

TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [640, 640], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - &normalise {NormalizeImage: {mean: [0, 0, 0], std: [1, 1, 1], is_scale: false, norm_type: none}}
    - Permute: {}
  batch_transforms: []
  collate_batch: false  # it takes each frame's boxes as a list
  batch_size: 8
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [640, 640], fill: 114}
    - *normalise
    - Permute: {}

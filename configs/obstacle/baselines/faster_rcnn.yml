# PaddleDetection's Faster R-CNN, with obstacle/paper's augmentation and schedule.
_BASE_: [../paper.yml]
architecture: FasterRCNN
pretrain_weights: https://paddledet.bj.bcebos.com/models/pretrained/ResNet50_cos_pretrained.pdparams

FasterRCNN: {backbone: ResNet, neck: FPN, rpn_head: RPNHead, bbox_head: BBoxHead, bbox_post_process: BBoxPostProcess}
ResNet: {depth: 50, return_idx: [0, 1, 2, 3], freeze_at: -1, freeze_norm: false}  # a frozen stem may be a random one
FPN: {out_channel: 256}
RPNHead:
  anchor_generator: {anchor_sizes: [[32], [64], [128], [256], [512]], strides: [4, 8, 16, 32, 64]}
  train_proposal: {pre_nms_top_n: 2000, post_nms_top_n: 1000, nms_thresh: 0.7, topk_after_collect: true}
  test_proposal: {pre_nms_top_n: 1000, post_nms_top_n: 1000, nms_thresh: 0.7}
BBoxHead:
  head: TwoFCHead
  roi_extractor: {resolution: 7, aligned: true}
  bbox_assigner: BBoxAssigner
BBoxPostProcess:
  decode: RCNNBox
  nms: {name: MultiClassNMS, score_threshold: 0.01, nms_threshold: 0.5, keep_top_k: 100}

LearningRate: {base_lr: 0.0025}  # for the smaller batch
TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [800, 800], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - StateShape: {}
    - &normalise {NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}}
    - Permute: {}
  batch_transforms: []
  collate_batch: false  # it takes each frame's boxes as a list
  batch_size: 4
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [800, 800], fill: 114}
    - *normalise
    - Permute: {}

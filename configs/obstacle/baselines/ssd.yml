# PaddleDetection's SSD, with obstacle/paper's augmentation and schedule.
_BASE_: [../paper.yml]
architecture: SSD
pretrain_weights: https://paddledet.bj.bcebos.com/models/pretrained/VGG16_caffe_pretrained.pdparams
paddlemine: {min_side: 288}  # its last two convolutions have no padding

SSD: {backbone: VGG, ssd_head: SSDHead, post_process: BBoxPostProcess}
SSDHead:
  anchor_generator: {steps: [0, 0, 0, 0, 0, 0], min_max_aspect_ratios_order: true}  # 0 follows the input's size
BBoxPostProcess:
  decode: {name: SSDBox}
  nms: {name: MultiClassNMS, score_threshold: 0.01, nms_threshold: 0.45, nms_top_k: 400, keep_top_k: 200}

LearningRate: {base_lr: 0.001}  # VGG has no normalisation
TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [320, 320], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - NormalizeBox: {}
    - PadBox: {num_max_boxes: 300}
    - &normalise {NormalizeImage: {mean: [104, 117, 123], std: [1, 1, 1], is_scale: false}}
    - Permute: {}
  batch_transforms: []
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [320, 320], fill: 114}
    - *normalise
    - Permute: {}

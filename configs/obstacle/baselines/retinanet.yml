# PaddleDetection's RetinaNet, with obstacle/paper's augmentation and schedule.
_BASE_: [../paper.yml]
architecture: RetinaNet
pretrain_weights: https://paddledet.bj.bcebos.com/models/pretrained/ResNet50_cos_pretrained.pdparams

RetinaNet: {backbone: ResNet, neck: FPN, head: RetinaHead}
ResNet: {depth: 50, return_idx: [1, 2, 3], freeze_at: -1, freeze_norm: false}  # a frozen stem may be a random one
FPN: {out_channel: 256, has_extra_convs: true, extra_stage: 2}
RetinaFeat: {norm_type: null}
MaxIoUAssigner: {positive_overlap: 0.5, negative_overlap: 0.4}
SmoothL1Loss: {beta: 0.11}
MultiClassNMS: {nms_threshold: 0.5}

LearningRate: {base_lr: 0.0025}  # for the smaller batch
TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [608, 608], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - &normalise {NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}}
    - Permute: {}
  batch_transforms: []
  collate_batch: false  # it takes each frame's boxes as a list
  batch_size: 4
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [608, 608], fill: 114}
    - *normalise
    - Permute: {}

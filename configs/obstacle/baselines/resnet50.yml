# obstacle/paper on PaddleDetection's ResNet50.
_BASE_: [../paper.yml]
pretrain_weights: https://paddledet.bj.bcebos.com/models/pretrained/ResNet50_cos_pretrained.pdparams

AttendedBackbone: {body: ResNet}
ResNet: {depth: 50, return_idx: [0, 1, 2, 3], freeze_at: -1, freeze_norm: false}  # a frozen stem may be a random one

TrainReader:
  sample_transforms:
    - ScaledMosaic: {size: [640, 640], scale: [0.5, 1.5]}
    - JitterHSV: {}
    - &normalise {NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}}
    - Permute: {}
EvalReader:
  sample_transforms:
    - Decode: {}
    - Letterbox: {size: [640, 640], fill: 114}
    - *normalise
    - Permute: {}

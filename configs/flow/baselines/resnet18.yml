# flow/paper with PaddleClas's ResNet18, whose head is one linear layer.
Global: {epochs: 200, eval_interval: 1}
AMP: {level: O1}  # on a GPU

Arch:
  name: ResNet18
  pretrained: https://paddle-imagenet-models-name.bj.bcebos.com/dygraph/legendary_models/ResNet18_pretrained.pdparams

Loss:
  Train: [CELoss: {weight: 1}]
Optimizer:
  name: Momentum
  momentum: 0.9
  regularizer: {name: L2, coeff: 0.0001}
  lr: {name: Cosine, learning_rate: 0.01}

DataLoader:
  Train:
    dataset:
      transform_ops:  # no crop, erasing or mixing: each would change the apparent load
        - DecodeImage: {to_rgb: true}
        - &resize {ResizeImage: {size: 224}}
        - RandFlipImage: {flip_code: 1}
        - ColorJitter: {brightness: 0.3, contrast: 0.3, saturation: 0.3}
        - &normalise {NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], order: hwc}}
    sampler: {batch_size: 16, shuffle: true, drop_last: true}
    loader: {num_workers: 0}
  Eval:
    dataset:
      transform_ops: [DecodeImage: {to_rgb: true}, *resize, *normalise]
    sampler: {batch_size: 16}

Metric:
  Eval: [TopkAcc: {topk: [1]}]

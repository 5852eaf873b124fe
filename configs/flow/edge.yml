# The paper's network for an industrial PC: a quarter of the width, and one block a stage.
# It starts from the leading filters of an ImageNet ResNet18.
Global: {epochs: 30, eval_interval: 1}
AMP: {level: O1}  # on a GPU

Arch:
  name: FlowNet
  widths: [16, 32, 64, 128]
  depths: [1, 1, 1, 1]
  use_first_short_conv: false
  hidden: [128, 64]
  attention: CFCA
  kernels: [3, 5, 7]
  positions: [3, 4]
  pretrained: https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors

Loss:
  Train: [CELoss: {weight: 1}]
Optimizer:
  name: AdamW
  weight_decay: 0.05
  one_dim_param_no_weight_decay: true
  lr: {name: Cosine, learning_rate: 0.002, warmup_epoch: 1}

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

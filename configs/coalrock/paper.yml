# The coal/rock paper's RU-Net. It gives no schedule, and no pretrained weights exist for it.
_base_: ../_seg.yml

iters: 10000

paddlemine: {interface: auto}

model: {type: RCLUNet, rcl: true, cbam: true, cbam_kernel: 1}

train_dataset:
  transforms:
    - &resize {type: Resize, target_size: [256, 256]}
    - {type: ResizeStepScaling, min_scale_factor: 1.0, max_scale_factor: 1.5, scale_step_size: 0.25}
    - {type: RandomPaddingCrop, crop_size: [256, 256]}
    - {type: RandomHorizontalFlip}
    # The paper's three: brightness, noise and blur.
    - {type: RandomDistort, brightness_range: 0.4, contrast_prob: 0, saturation_prob: 0, hue_prob: 0}
    - {type: RandomNoise, prob: 0.3}
    - {type: RandomBlur, prob: 0.3}
    - &normalize {type: Normalize, mean: [0.5, 0.5, 0.5], std: [0.5, 0.5, 0.5]}

val_dataset:
  transforms: [*resize, *normalize]

loss:
  types: [{type: CrossEntropyLoss}]
  coef: [1]

optimizer: {_inherited_: false, type: Adam}

lr_scheduler: {learning_rate: 0.001}

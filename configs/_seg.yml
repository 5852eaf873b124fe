# The base of the segmenters' `paper` presets. `train` fills in the dataset and the class count.
batch_size: 4

train_dataset:
  transforms:
    - &resize {type: Resize, target_size: [512, 512]}  # width, height
    - {type: ResizeStepScaling, min_scale_factor: 0.5, max_scale_factor: 2.0, scale_step_size: 0.25}
    - {type: RandomPaddingCrop, crop_size: [512, 512]}
    - {type: RandomHorizontalFlip}
    - {type: RandomDistort, brightness_range: 0.5, contrast_range: 0.5, saturation_range: 0.5}
    - &normalize {type: Normalize, mean: [0.5, 0.5, 0.5], std: [0.5, 0.5, 0.5]}

val_dataset:
  transforms: [*resize, *normalize]

optimizer: {type: SGD, momentum: 0.9, weight_decay: 5.0e-4}

lr_scheduler: {type: PolynomialDecay, learning_rate: 0.01, end_lr: 0, power: 0.9}

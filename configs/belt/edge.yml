# FAPP and LMUAFD on a narrow ResNet, for an industrial PC.
_base_: ../_seg_edge.yml

model:
  type: BeltSeg
  backbone: {type: EdgeResNet, stem: [16, 32], widths: [48, 96, 128], depths: [1, 2, 1]}
  context_channels: 64
  decoder_channels: [32, 48, 64]
  head_channels: 32
  head_kernel: 1
  coarse_training: true
  encoder_weights: null  # an earlier run's, or a ResNet18, of which the encoder takes the leading filters

train_dataset:
  transforms:
    - {type: Resize, target_size: [640, 384]}
    - {type: RandomView, scale: [0.75, 1.5]}
    - {type: RandomLighting}
    - {type: MineEffects, dust: 0.15, glare: 0.15, motion_blur: 0.15, darkness: 0.15}
    - {type: Normalize, mean: [0, 0, 0], std: [0.25, 0.25, 0.25]}

loss:
  types:  # `rarity` weighs the small classes up, so that more miners are found
    - {type: BalancedLoss, step: 4, rarity: 0.25}
    - {type: BalancedLoss, step: 8, rarity: 0.25}
    - {type: BalancedLoss, step: 16, rarity: 0.25}
  coef: [1, 0.4, 0.4]

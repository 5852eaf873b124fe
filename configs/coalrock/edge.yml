# A narrow RU-Net behind a stem that quarters the picture's sides, for a shearer's computer.
_base_: ../_seg_edge.yml

paddlemine: {interface: auto}

model:
  type: RCLUNet
  stem: [16, 16]
  widths: [16, 32, 48, 64]
  coarse_training: true

loss:
  types: [{type: BalancedLoss, step: 2}]
  coef: [1]

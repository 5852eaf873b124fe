# PaddleSeg's U-Net, with the paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: UNet

loss: {coef: [1]}

# PaddleSeg's U-Net, with coalrock/paper's schedule. It is smaller than the paper's: the fair control is ablation/a_baseline.
_base_: ../paper.yml

model:
  _inherited_: false
  type: UNet

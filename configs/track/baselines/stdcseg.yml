# PaddleSeg's STDCSeg, with track/paper's schedule and detail target.
_base_: ../paper.yml

model:
  _inherited_: false
  type: STDCSeg
  backbone:
    type: STDC1
    pretrained: https://bj.bcebos.com/paddleseg/dygraph/PP_STDCNet1.tar.gz

loss:
  types:
    - {type: OhemCrossEntropyLoss}
    - {type: OhemCrossEntropyLoss}
    - {type: OhemCrossEntropyLoss}
    - {type: DetailLoss, ssim_weight: 0}

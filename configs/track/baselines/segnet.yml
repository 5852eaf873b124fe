# PaddleSeg's SegNet, with track/paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: SegNet

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1]

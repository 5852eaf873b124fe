# PaddleSeg's ENet, with track/paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: ENet

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1]

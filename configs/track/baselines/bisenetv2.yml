# PaddleSeg's BiSeNetV2, with track/paper's schedule. The paper lists it with a ResNet18, which it does not use.
_base_: ../paper.yml

model:
  _inherited_: false
  type: BiSeNetV2

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1, 1, 1, 1, 1]

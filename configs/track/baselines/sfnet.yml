# PaddleSeg's SFNet, with track/paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: SFNet
  backbone:
    type: ResNet18_vd
    pretrained: https://bj.bcebos.com/paddleseg/dygraph/resnet18_vd_ssld_v2.tar.gz
  backbone_indices: [0, 1, 2, 3]

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1]

# PaddleSeg's DeepLabV3+, with track/paper's schedule.
_base_: ../paper.yml

model:
  _inherited_: false
  type: DeepLabV3P
  backbone:
    type: ResNet18_vd
    pretrained: https://bj.bcebos.com/paddleseg/dygraph/resnet18_vd_ssld_v2.tar.gz

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1]

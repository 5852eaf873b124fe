# PaddleSeg's BiSeNet, with track/paper's schedule. It is the nearest to the paper's improved BiSeNet.
_base_: ../paper.yml

model:
  _inherited_: false
  type: BiseNetV1
  backbone:
    type: ResNet18_vd
    pretrained: https://bj.bcebos.com/paddleseg/dygraph/resnet18_vd_ssld_v2.tar.gz

loss:
  types: [{type: OhemCrossEntropyLoss}]
  coef: [1, 1, 1]

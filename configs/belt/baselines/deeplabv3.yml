# PaddleSeg's DeepLabV3, with the paper's schedule. The paper names no backbone.
_base_: ../paper.yml

model:
  _inherited_: false
  type: DeepLabV3
  backbone:
    type: ResNet50_vd
    output_stride: 16
    pretrained: https://bj.bcebos.com/paddleseg/dygraph/resnet50_vd_ssld_v2.tar.gz

loss: {coef: [1]}

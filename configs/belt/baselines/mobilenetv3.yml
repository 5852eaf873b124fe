# MobileNetV3. The paper names no decoder, so this is PaddleSeg's for mobile backbones.
_base_: ../paper.yml

model:
  _inherited_: false
  type: MobileSeg
  backbone:
    type: MobileNetV3_large_x1_0
    pretrained: https://paddleseg.bj.bcebos.com/dygraph/backbone/mobilenetv3_large_x1_0_ssld.tar.gz

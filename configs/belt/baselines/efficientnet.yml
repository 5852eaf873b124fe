# PaddleClas's EfficientNet-B0. The paper names no decoder, so this is PaddleSeg's for mobile backbones.
_base_: ../paper.yml

model:
  _inherited_: false
  type: MobileSeg
  backbone:
    type: EfficientNetB0
    pretrained: https://paddle-imagenet-models-name.bj.bcebos.com/dygraph/EfficientNetB0_pretrained.pdparams
